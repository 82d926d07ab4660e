"""The live table's scripts against the server's code, on generated play.

To show cards one at a time, the page works out the table and a sentence after each event. Here
both must equal what `evolve` and `sentence` give. Rules and events are found from their
declarations, so a new one is tested, or else reported as never played.
"""

import json
import random

import pytest
from django.contrib.staticfiles import finders
from django.utils.html import json_script

from ledger.codec import encode
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.events import EVENTS, TableOpened
from tables.blackjack.fair import Pledge
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.refusals import RefusedError
from tables.blackjack.rules import Game, Rules
from tables.blackjack.state import Table
from tables.pages.frames import frame
from tables.pages.phrases import phrases
from tables.wording.events import sentence
from tables.wording.rule_words import RULES
from tables.wording.rules import possible_values

NAMES = {1: "Ann", 2: "Bob"}
# Every value of every rule of play. Amounts and times keep their defaults.
VALUES = {name: possible_values(name) for name, rule in RULES.items() if not rule.unit}
TABLES, COMMANDS_PER_TABLE = 50, 45

PLAY_IN_THE_PAGE = """async (messages) => {
  const { Pacer } = await import("/tables/live/pacer.js");
  const { sentence } = await import("/tables/live/announcer.js");
  const shown = [];
  const note = ({ frame, event }) => event && shown.push([frame, sentence(event, frame)]);
  for (const { before, events, view } of JSON.parse(messages)) new Pacer(before, note).add(events, view);
  return JSON.stringify(shown);
}"""  # noqa: E501


class PairsDealer:
    """Deals few ranks, so that splits, split aces and blackjacks are common."""

    def card(self, table, index):
        cards = ["AS", "AH", "AD", "AC", "8C", "8H", "KD", "TS", "3C"]
        return random.Random(f"{table.id}:{table.round}:{index}").choice(cards)

    def seed(self, table):
        return ""

    def pledge(self, table, number):
        return Pledge(f"commitment {number}", "", "")


def random_game(chance):
    values = {name: chance.choice(values) for name, values in VALUES.items()}
    return Game("game", 1, Rules(**values, penetration=chance.choice([0, 75])))


def random_command(table, chance):
    if chance.random() < 0.12 or table.phase in ("paused", "shuffling"):
        orders = ["time_out"] * 4 + ["resume", "pause", "void", "restart_clock", "change_game"]
        return Command(chance.choice(orders), game=random_game(chance), round=table.round)
    player = table.owner or (table.turn[0].player if table.turn else chance.choice([1, 2]))
    legal = options(table, player, UNLIMITED)[0]
    eager = [play for play in legal if play in ("split", "deal")]
    play = chance.choice(legal + eager * 3 or ["deal"])
    spots = chance.sample(range(1, table.spot_count + 1), chance.choice([0, 1, 1, 2]))
    bets = dict.fromkeys(spots, chance.choice([500, 1000])) if play == "bet" else None
    return Command(play, player, version=table.version, bets=bets)


def generated_play():
    """Yields each accepted command as the table before it, its events and the table after each."""
    chance, dealer = random.Random(21), PairsDealer()
    for number in range(TABLES):
        table = Table(f"t{number}")
        for _ in range(COMMANDS_PER_TABLE):
            opening = Command("open", game=random_game(chance), owner=chance.choice([None, 1]))
            command = random_command(table, chance) if table.version else opening
            now = table.deadline or 0 if command.type == "time_out" else table.last_clock_start
            try:
                events, states = decide(table, command, now, dealer)
            except RefusedError:
                continue
            if events and table.version:
                yield table, events, states
            table = states[-1] if states else table


def as_json(value):
    return json.loads(encode(value))


def comparable(frame):
    """Leaves out what only the rules can tell, which the page takes from the message's view."""
    for key in ("turn", "phase", "reserved", "last_round"):
        del frame[key]
    for spot in frame["spots"]:
        spot.pop("netSoFar", None)
        del spot["name"]
        for hand in spot["hands"]:
            del hand["done"]
            if hand["split"] and len(hand["cards"]) == 1:
                del hand["total"], hand["soft"]
    return frame


@pytest.fixture(scope="module")
def played():
    return list(generated_play())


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
        for before, events, states in played
    ]
    blank_page = f'<html lang="en">{json_script({"phrases": phrases()}, "page-data")}'

    def serve(route):
        path = route.request.url.removeprefix("http://localhost/")
        if path:
            route.fulfill(path=finders.find(path))
        else:
            route.fulfill(body=blank_page, content_type="text/html")

    page = browser.new_page(reduced_motion="reduce")
    page.route("**/*", serve)
    page.goto("http://localhost/")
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


def test_the_page_works_out_the_same_table_as_evolve(compared):
    for event, table, shown, _ in compared:
        assert comparable(shown) == comparable(as_json(frame(table, NAMES))), event


def test_the_page_announces_the_same_sentence_as_the_replay(compared):
    for event, table, _, said in compared:
        assert said in {sentence(event, table, NAMES, reader) for reader in NAMES}
