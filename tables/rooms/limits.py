"""A room's limits. Those that `decide` uses are part of what an audit decides again."""

from tables.blackjack.rules import CHIP
from tables.blackjack.state import SECOND

MOST_MEMBERS = 70
MOST_EVER_JOINED = 500  # The state remembers those who have gone, so their number needs a bound.
MOST_CHIPS = 10_000_000 * CHIP
MOST_ROUNDS = 1000
MOST_OPEN_ROOMS = 5  # For each host.
MOST_ROOMS_A_DAY = 100  # For each host.
# An invitation may be sent in the morning for the evening, so a waiting room lasts longer.
IDLE_WHILE_WAITING = 24 * 3600 * SECOND
IDLE_IN_PLAY = 3600 * SECOND
