"""Why a room turns a command down."""

from ledger.refusals import Refusal, gettext_noop
from tables.blackjack.rules import CHIP
from tables.rooms import state

NO_ROOM = Refusal("not_found", gettext_noop("There is no such room."))
# A wrong invitation gets this whether or not the room exists, so a guess reveals nothing.
BAD_INVITATION = Refusal(
    "not_found", gettext_noop("This invitation is not valid. Ask the host for a new one.")
)
NO_SEASON = Refusal("not_found", gettext_noop("There is no such season."))
NO_COACHING = Refusal("forbidden", gettext_noop("There are no hints in a season’s tournament."))
NO_MEMBER = Refusal("not_found", gettext_noop("That player is not in this room."))
NOT_HOST = Refusal("forbidden", gettext_noop("Only the host can do that."))
REMOVED = Refusal("forbidden", gettext_noop("The host has removed you from this room."))
FULL = Refusal(
    "spot_taken",
    gettext_noop("This room is full. A room holds %(most)s players."),
    {"most": state.MOST_MEMBERS},
)
TOO_MANY_BOTS = Refusal(
    "spot_taken",
    gettext_noop("There are not enough seats for that many bots. A room holds %(most)s players."),
    {"most": state.MOST_MEMBERS},
)
TOO_MANY_ROOMS = Refusal(
    "limit_reached",
    gettext_noop("You have made %(most)s rooms that are still open. One must end first."),
    {"most": state.MOST_OPEN_ROOMS},
)
TOO_MANY_TODAY = Refusal(
    "rate_limited",
    gettext_noop("You have made %(most)s rooms in 24 hours. Try again later."),
    {"most": state.MOST_ROOMS_A_DAY},
)
TOO_MANY_GUESSES = Refusal(
    "rate_limited", gettext_noop("Too many wrong invitations were tried. Try again in ten minutes.")
)
BAD_CHIPS = Refusal(
    "bad_input",
    gettext_noop("A starting stack is at most %(most)s chips."),
    {"most": state.MOST_CHIPS // CHIP},
)
BAD_ROUNDS = Refusal(
    "bad_input",
    gettext_noop("A tournament has from 1 to %(most)s rounds."),
    {"most": state.MOST_ROUNDS},
)
SHOE_TOO_SMALL = Refusal(
    "bad_input",
    gettext_noop("This game has too few cards for a table of seven. Choose another game."),
)


def stack_below(minimum_bet: int) -> Refusal:
    sentence = gettext_noop("The starting stack is less than this game's minimum bet of %(bet)s.")
    return Refusal("bad_input", sentence, {"bet": minimum_bet // CHIP})


def minimum_outside(least: int, most: int) -> Refusal:
    sentence = gettext_noop(
        "The minimum bet is a whole number of chips from %(least)s to %(most)s."
    )
    return Refusal("bad_input", sentence, {"least": least // CHIP, "most": most // CHIP})


def _illegal(sentence: str) -> Refusal:
    return Refusal("illegal_move", sentence)


STARTED = _illegal(gettext_noop("This tournament has started, and takes no more players."))
ENDED = _illegal(gettext_noop("This room has ended."))
TOO_LATE_FOR_BOTS = _illegal(gettext_noop("Bots can be added only before the start."))
BOT_AS_HOST = _illegal(gettext_noop("A bot cannot be the host."))
NOT_STARTED = _illegal(gettext_noop("This room has not started."))
NOT_ENDED = _illegal(gettext_noop("A rematch comes after the room has ended."))
HOST_STAYS = _illegal(gettext_noop("A host cannot remove themselves. Leave the room instead."))
STILL_LEAVING = _illegal(gettext_noop("You can come back when the round that you left has ended."))
NO_FRESH_STACKS = _illegal(gettext_noop("No one gets a fresh stack in a tournament."))
STACK_IS_LARGER = _illegal(gettext_noop("That player has more than the starting stack."))
TOO_FEW = _illegal(gettext_noop("A tournament of the house needs two players to start."))
