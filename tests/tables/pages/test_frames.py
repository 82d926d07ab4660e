"""The live table's scripts against the server's code, on generated play.

To show cards one at a time, the page works out the table and a sentence after each event. Here
both must equal what `evolve` and `sentence` give, and the Hi-Lo count what `count_at` gives. Rules
and events are found from their declarations, so a new one is tested, or reported as never played.
"""

import json
import random
from copy import deepcopy
from itertools import islice

import pytest
from msgspec.structs import replace

from ledger.codec import encode
from tables.blackjack.events import EVENTS, TableOpened
from tables.blackjack.odds.counting import true_count
from tables.coaching.running_count import count_at
from tables.pages.live_count import count_data
from tables.pages.phrases import phrases
from tables.pages.rendering import frame
from tables.wording.events import sentence
from tests.support.bare_page import as_json, bare_page
from tests.support.generated_play import VALUES, generated_play, generated_room_play

pytestmark = pytest.mark.sqlite_only

NAMES = {1: "Ann", 2: "Bob", 3: "Cy"}

PLAY_IN_THE_PAGE = """async (messages) => {
  const { Pacer } = await import("/tables/live/pacer.js");
  const { sentence } = await import("/tables/live/announcer.js");
  const shown = [];
  const note = ({ frame, event }) => event && shown.push([frame, sentence(event, frame)]);
  for (const { before, events, view } of JSON.parse(messages)) new Pacer(before, note).add(events, view);
  return JSON.stringify(shown);
}"""  # noqa: E501

COUNT_IN_THE_PAGE = """async (frames) => {
  const { countIn } = await import("/tables/live/count.js");
  return JSON.stringify(JSON.parse(frames).map(countIn));
}"""


def comparable(frame):
    """Leaves out what only the rules can tell, which the page takes from the message's view."""
    frame = deepcopy(frame)
    for key in ("turn", "phase", "closed", "last_round"):
        del frame[key]
    if not frame["seating"]:
        del frame["reserved"]
    for spot in frame["spots"]:
        spot.pop("netSoFar", None)
        spot.pop("name", None)
        for hand in spot["hands"]:
            del hand["done"]
            if hand["split"] and len(hand["cards"]) == 1:
                del hand["total"], hand["soft"]
    return frame


@pytest.fixture(scope="module")
def played():
    commands = [*generated_play(50, 45), *generated_room_play(30, 40)]
    return [command[:3] for command in commands if command[0].version]


def in_messages(played):
    """Joins some of a table's commands to those before them, as a socket does with a batch's."""
    chance, messages = random.Random(21), []
    for before, events, states in played:
        if messages and messages[-1][2][-1] == before and chance.random() < 0.5:
            first, earlier_events, earlier_states = messages.pop()
            messages.append((first, [*earlier_events, *events], [*earlier_states, *states]))
        else:
            messages.append((before, events, states))
    return messages


@pytest.fixture(scope="module")
def compared(browser, played):
    """For each event: the event, the server's table after it, and the page's frame and sentence."""
    messages = [
        {
            "before": frame(before, NAMES),
            "events": [
                as_json(event) | {"type": event.type, "version": table.version}
                for event, table in zip(events, states, strict=True)
            ],
            "view": frame(states[-1], NAMES),
        }
        for before, events, states in in_messages(played)
    ]
    page = bare_page(browser, {"phrases": phrases()})
    shown = json.loads(page.evaluate(PLAY_IN_THE_PAGE, encode(messages).decode()))
    page.close()
    steps = [step for _, events, states in played for step in zip(events, states, strict=True)]
    return [(*step, *seen) for step, seen in zip(steps, shown, strict=True)]


def test_the_play_has_every_event_and_every_value_of_every_rule(played):
    assert {type(event) for _, events, _ in played for event in events} == {*EVENTS} - {TableOpened}
    dealt = [table for table, _, _ in played if table.cards_drawn]
    for name, values in VALUES.items():
        assert {getattr(table.game.rules, name) for table in dealt} == set(values), name
    hands = [spot.hands for table in dealt for spot in table.spots]
    assert any(len(each) > 2 and each[0].split_ace for each in hands)


def test_a_player_who_leaves_within_a_message_is_named_until_they_have_left(played, compared):
    steps = iter(compared)
    for before, events, _ in in_messages(played):
        for _, _, shown, _ in islice(steps, len(events)):
            for spot in shown["spots"]:
                if spot["player"] in before.holders.values():
                    assert spot.get("name") == NAMES[spot["player"]]


def test_the_page_works_out_the_same_table_as_evolve(compared):
    for event, table, shown, _ in compared:
        assert comparable(shown) == comparable(as_json(frame(table, NAMES))), event


def test_the_page_announces_the_same_sentence_as_the_replay(compared):
    for event, table, _, said in compared:
        assert said in {sentence(event, table, NAMES, reader) for reader in NAMES}


def test_the_page_keeps_the_same_count_as_the_server(browser, played):
    tables = [table for _, _, states in played for table in states][::5]
    # In these, the shoe has run out in mid-round.
    tables += [replace(each, shoe=(1,) + (0,) * 51) for each in tables if each.cards_drawn > 4]
    page = bare_page(browser, {"phrases": phrases(), "count": count_data()})
    shown = page.evaluate(COUNT_IN_THE_PAGE, encode([frame(t, NAMES) for t in tables]).decode())
    page.close()
    assert json.loads(shown) == [
        {"running": running, "left": left, "perDeck": true_count(running, left)}
        for running, left in map(count_at, tables)
    ]
