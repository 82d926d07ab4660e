"""A room's state after its events. It holds no secret and no player's name. Money is in cents."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tables.blackjack.rules import CHIP, Rules
from tables.blackjack.seating import Seating
from tables.blackjack.state import SECOND

MOST_MEMBERS = 70
MOST_EVER_JOINED = 500  # The state remembers those who have gone, so their number needs a bound.
MOST_CHIPS = 10_000_000 * CHIP
MOST_ROUNDS = 1000
MOST_OPEN_ROOMS = 5  # For each maker.
MOST_ROOMS_A_DAY = 100  # For each maker.
# An invitation may be sent in the morning for the evening, so a waiting room lasts longer.
IDLE_WHILE_WAITING = 24 * 3600 * SECOND
IDLE_IN_PLAY = 3600 * SECOND

HOUSE = 0  # The host of the house's tournaments. No player has this id.
FEWEST_ENTRANTS = 2  # In one of the house's tournaments.
# A tournament that cannot start waits this long. After that, those who came on time have probably
# gone.
LATEST_START = 15 * 60 * SECOND


Status = Literal["waiting", "playing", "ended"]
Presence = Literal["present", "left", "removed"]
Ending = Literal[
    "last_round", "one_left", "only_bots", "host", "operator", "idle", "empty", "retired",
    # These say why one of the house's tournaments was not played.
    "too_few", "missed", "casino_paused", "restored", "rules_changed",
]  # fmt: skip
Hindrance = Literal["missed", "casino_paused", "restored", "retired"]

ROOM_ID = "[0-9a-f]{10}"


class Member(Struct, frozen=True, omit_defaults=True, gc=False):
    player: int
    joined_at: int
    presence: Presence = "present"
    table: str | None = None  # The last table that they sat at. They keep it after they go.
    # While a member is seated, their table counts these two. Its counts are added here when they
    # leave.
    fresh_stacks: int = 0
    rounds_played: int = 0
    kept_chips: int = 0  # What they left with, and get back if they return.
    removed_under: int = 0  # The number of the invitation that no longer lets them in.
    bot: bool = False


class Standing(Struct, frozen=True, omit_defaults=True, gc=False):
    player: int
    chips: int
    place: int
    rounds_played: int | None = None  # Engine 1 does not count them.


class Schedule(Struct, frozen=True, omit_defaults=True, gc=False):
    """The name, title and starting time of one of the house's tournaments."""

    name: str  # The operator's name for the tournament, or else the id of its first room.
    title: str
    starts_at: int
    listed: bool = False  # Whether the lobby shows it.
    weekly: bool = False
    season: str | None = None


class Room(Struct, frozen=True, gc=False):
    id: str
    version: int = 0
    status: Status = "waiting"
    host: int = 0
    game: str = ""
    chips: int = 0
    rounds: int | None = None
    members: tuple[Member, ...] = ()  # Everyone who ever joined, in the order that they did.
    tables: tuple[str, ...] = ()
    paused: bool = False
    # It is set once the tables are closed. The room ends when their dealt cards are played out.
    ending: Ending | None = None
    standings: tuple[Standing, ...] = ()  # The result, once the room has ended.
    # The invitation and the watching link are derived from these two and the site's key.
    invitation: int = 1
    watch_label: str = ""
    previous: str | None = None
    rematch: str | None = None
    created_at: int = 0
    changed_at: int = 0
    ended_at: int | None = None
    engine: int = 1
    min_bet: int = 0  # The room's own minimum bet, or 0 to use the game's.
    schedule: Schedule | None = None
    repeats_stopped: bool = False
    started_at: int | None = None  # It is kept only for a room with a schedule.

    @property
    def maker(self) -> int:
        """The first host, against whose limits the room counts."""
        return self.members[0].player if self.members and not self.schedule else self.host

    @property
    def repeats(self) -> bool:
        return bool(self.schedule and self.schedule.weekly and not self.repeats_stopped)

    @property
    def invitation_label(self) -> str:
        """The label from which the invitation's secret is derived.

        Each week of a weekly tournament inherits the watch label, so one invitation serves them
        all. A rematch inherits the watch label too, but starts with an invitation of its own.
        """
        return self.watch_label if self.schedule or self.invitation > 1 else f"{self.id}:1"

    def is_due_to_start(self, now: int) -> bool:
        return bool(self.schedule and self.status == "waiting" and self.schedule.starts_at <= now)

    @property
    def present(self) -> list[int]:
        return [member.player for member in self.members if member.presence == "present"]

    @property
    def bots(self) -> list[int]:
        return [each.player for each in self.members if each.presence == "present" and each.bot]

    @property
    def people(self) -> list[int]:
        return [each.player for each in self.members if each.presence == "present" and not each.bot]

    @property
    def entrants(self) -> list[Member]:
        """The members in the standings: all but those who left before they had a seat."""
        return [each for each in self.members if each.table or each.presence == "present"]

    @property
    def takes_newcomers(self) -> bool:
        return self.ending is None and (self.status == "waiting" or self.rounds is None)

    def member(self, player: int | None) -> Member | None:
        return next((member for member in self.members if member.player == player), None)

    def standings_at(self, seatings: Iterable[Seating]) -> tuple[Standing, ...]:
        seats = [seat for seating in seatings for seat in seating.members]
        stacks = {seat.player: seat.stack for seat in seats}
        chips = {each.player: self._chips_of(each, stacks) for each in self.entrants}
        if self.engine == 1:
            return ranked(chips)
        present = self.present
        played = {each.player: each.rounds_played for each in self.members}
        for seat in seats:
            if seat.player in present:
                played[seat.player] += seat.rounds_played
        last = set()
        if self.rounds is not None and self.ending:
            last = {player for player in chips if player not in present or not played[player]}
        return tuple(
            replace(each, rounds_played=played[each.player]) for each in ranked(chips, last)
        )

    def _chips_of(self, member: Member, stacks: Mapping[int, int]) -> int:
        if member.presence == "present":
            return stacks.get(member.player, 0) if self.tables else self.chips
        # Leaving a tournament forfeits the chips, or a leader could win by walking away.
        return member.kept_chips if member.presence == "left" and self.rounds is None else 0


def ranked(chips: Mapping[int, int], last: Collection[int] = ()) -> tuple[Standing, ...]:
    """Richest first, with those in `last` after all others. Equals share a place."""
    ranks = {player: (player in last, -own) for player, own in chips.items()}
    order = sorted(ranks.values())
    standings = [Standing(each, chips[each], order.index(rank) + 1) for each, rank in ranks.items()]
    return tuple(sorted(standings, key=lambda standing: standing.place))


def usual_min_bet(chips: int, rules: Rules) -> int:
    """A twentieth of the stack. At a tiny minimum, whoever sits tight outlasts those who play."""
    return min(max(chips // (20 * CHIP) * CHIP, rules.min_bet), rules.max_bet)


def table_id(room: str, number: int) -> str:
    return f"room-{room}-{number}"
