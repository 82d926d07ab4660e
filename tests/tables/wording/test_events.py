"""Events and money in words."""

import re

import pytest
from django.utils import translation

from tables import models
from tables.blackjack.events import EVENTS
from tables.reading import stored_rounds
from tables.wording.amounts import chips
from tables.wording.events import OWN_TEMPLATES, TEMPLATES, sentence
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


@pytest.mark.parametrize(
    ("language", "cents", "signed", "text"),
    [
        ("en", 123_456_750, False, "1,234,567.50"),
        ("en", 100_000, True, "+1,000"),
        ("en", -5, False, "−0.05"),
        ("en", 0, True, "0"),
        ("fr", 123_450, False, "1\xa0234,50"),
    ],
)
def test_chips_are_written_exactly_in_the_local_format(language, cents, signed, text):
    with translation.override(language):
        assert chips(cents, signed=signed) == text


def test_every_event_has_a_sentence_and_each_that_names_a_player_has_one_for_them():
    assert {key.partition(":")[0] for key in TEMPLATES} == {kind.type for kind in EVENTS}
    naming = {key for key, text in TEMPLATES.items() if "%(name)s" in text}
    assert naming == set(OWN_TEMPLATES)
    for key, text in OWN_TEMPLATES.items():
        blanks = [set(re.findall(r"%\((\w+)", each)) for each in (text, TEMPLATES[key])]
        assert blanks[0] == blanks[1] - {"name"}


def test_a_round_reads_as_plain_sentences_with_the_clocks_moves_marked(db, stack, wait):
    stack("8S 6H 8D TC AH TD KS")
    ann = Gambler()
    ann.deal(1000)
    ann.play("split")
    wait(301)
    round = models.Round.objects.get()
    steps = stored_rounds.steps_of(round.table, stored_rounds.entries_of(round))
    told = [sentence(step.event, step.table, {ann.id: "Ann"}) for step in steps]
    assert told[7:] == [
        "Ann splits spot 1 for 10.",
        "Ann gets the ace of hearts on hand 1 of spot 1, total 9 / 19.",
        "Ann gets the 10 of diamonds on hand 2 of spot 1, total 18.",
        "Ann stands on hand 1 of spot 1. (automatic)",
        "Ann stands on hand 2 of spot 1. (automatic)",
        "The dealer turns over the 10 of clubs, total 16.",
        "The dealer draws the king of spades, total 26.",
        "Ann wins 10 on hand 1 of spot 1.",
        "Ann wins 10 on hand 2 of spot 1.",
        "The round is settled, and its seed is published.",
    ]
    with translation.override("fr"):
        own = sentence(steps[10].event, steps[10].table, {}, reader=ann.id)
    assert own == "Vous restez (case 1, main 1). (automatique)"
