"""A room's events as sentences, for operators."""

from collections.abc import Mapping
from typing import NamedTuple, assert_never

from casino.console.queries.stored import events_of
from casino.console.times import moment_text
from ledger.chain import Entry
from tables.reading.paging import Page
from tables.rooms import events as e
from tables.rooms.commands import Command
from tables.rooms.state import Ending, Standing
from tables.rooms.stream import RoomStream, room_stream
from tables.wording.amounts import chips
from tables.wording.names import player_name

ENDINGS: dict[Ending, str] = {
    "last_round": "the last round was played",
    "one_left": "no opponent was left",
    "only_bots": "only bots had chips left",
    "host": "the host closed it",
    "operator": "an operator closed it",
    "idle": "it was idle",
    "empty": "everyone had gone",
    "retired": "its game was retired",
    "too_few": "too few players came",
    "missed": "the site was down at its starting time",
    "casino_paused": "the casino was paused at its starting time",
    "restored": "the site was restored from a backup made before its start",
    "rules_changed": "its game’s rules no longer suited it",
}
_DEPARTURES = {
    "left": "leaves",
    "removed": "is removed by the host",
    "excluded": "is kept out by a break, a suspension or a closed account",
}


class ToldEvent(NamedTuple):
    entry: Entry
    sentence: str
    operator_command: Command | None


def page_of(room: str, before: str) -> Page[tuple[Entry, e.AnyEvent]]:
    page = events_of(room_stream(room), before, "")
    rows = [(each, RoomStream.codec.decode(each.type, each.payload)) for each in page.rows]
    return Page(rows, page.next)


def told(entry: Entry, event: e.AnyEvent, names: Mapping[int, str]) -> ToldEvent:
    by_operator = event.command and event.command.reason is not None
    return ToldEvent(entry, _sentence(event, names), event.command if by_operator else None)


def length_text(rounds: int | None) -> str:
    return "no end" if rounds is None else f"{rounds:,} round{'' if rounds == 1 else 's'}"


def _sentence(event: e.AnyEvent, names: Mapping[int, str]) -> str:
    def name(player: int) -> str:
        # These marks keep a name that is written from right to left from reordering the sentence.
        return f"\N{FIRST STRONG ISOLATE}{player_name(player, names)}\N{POP DIRECTIONAL ISOLATE}"

    def result(standings: tuple[Standing, ...]) -> str:
        first = [each for each in standings if each.place == 1]
        winners = ", ".join(name(each.player) for each in first)
        return f" First place: {winners}, with {chips(first[0].chips)} chips." if first else ""

    match event:
        case e.RoomCreated():
            terms = f"{event.game}, stacks of {chips(event.chips)}, {length_text(event.rounds)}"
            if schedule := event.schedule:
                return f"The house makes the room for {moment_text(schedule.starts_at)}: {terms}."
            return f"{name(event.host)} makes the room: {terms}."
        case e.MemberJoined(player, bot=True):
            return f"The host adds a bot, {name(player)}."
        case e.MemberJoined(player):
            return f"{name(player)} joins."
        case e.MemberLeft(player, why):
            return f"{name(player)} {_DEPARTURES[why]}."
        case e.HostChanged(player):
            return f"{name(player)} becomes the host."
        case e.LinksRenewed():
            return "The host renews the invitation and the watching link."
        case e.RoomStarted():
            on_time = event.command and event.command.type == "advance"
            return "Play starts by itself." if on_time else "The host starts play."
        case e.TableAdded(table, _, players, stack):
            seated = ", ".join(map(name, players))
            return f"Table {table} opens, with {chips(stack)} chips each for {seated}."
        case e.SeatGiven(player, table, stack):
            return f"{name(player)} sits down at {table} with {chips(stack)} chips."
        case e.FreshStackGiven(player):
            return f"The host gives {name(player)} a fresh stack."
        case e.TableReleased(table, number):
            return f"Table {table}, which waited after round {number:,}, goes on."
        case e.RoomPaused():
            return "The host pauses play."
        case e.RoomResumed():
            return "The host resumes play."
        case e.RoomClosed(why):
            return f"The room closes, because {ENDINGS[why]}."
        case e.RoomEnded(standings):
            return f"The standings are final.{result(standings)}"
        case e.RepeatsStopped():
            return "The house stops the weekly repeats."
        case e.RematchMade(room):
            return f"The host makes a rematch, room {room}."
    assert_never(event)
