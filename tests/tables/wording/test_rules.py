"""Every rule, and every value of it, has its words. A new rule is tested without a change here."""

import pytest
from django.template.loader import get_template
from django.utils import translation
from msgspec.structs import replace

from tables.blackjack.rules import Rules
from tables.wording import rules as wording
from tables.wording.rule_words import RULES

pytestmark = pytest.mark.sqlite_only

NAMES = Rules.__struct_fields__


def variants(name):
    """The usual rules with each value of one rule; of a long range, with its two ends."""
    values = wording.possible_values(name)
    values = values if len(values) < 10 else (values[0], values[-1])
    widest = Rules(max_hands=4, max_bet=wording.possible_values("max_bet")[-1])
    return [replace(widest, **{name: value}) for value in values]


def test_every_rule_has_an_entry_and_every_choice_has_words():
    assert set(RULES) == set(NAMES)
    for name in NAMES:
        values = wording.possible_values(name)
        if not isinstance(values, range):
            assert set(RULES[name].values) == set(values), name


@pytest.mark.parametrize("name", NAMES)
def test_the_console_tells_every_value_from_the_others(name):
    shown = [wording.console_values(rules)[RULES[name].label] for rules in variants(name)]
    assert all(shown)
    assert len(set(shown)) == len(shown)


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("name", sorted(set(NAMES) - {"shuffle_seconds"}))
def test_the_rules_page_tells_every_value_from_the_others(name, language):
    page = get_template("website/rules.html").template.source
    with translation.override(language):
        explained = [wording.explanations(rules) for rules in variants(name)]
        assert all(wording.highlights(rules) for rules in variants(name))
    assert len(set(map(str, explained))) == len(explained)
    assert all(f"{{{{ explained.{part} }}}}" in page for each in explained for part in each)


def test_highlights_name_three_rules_always_and_then_the_unusual_ones():
    usual = ["6 decks", "Blackjack pays 3:2", "Dealer stands on 17"]
    assert wording.highlights(Rules()) == usual
    unusual = Rules(decks=1, double_on="9-11", max_hands=3)
    assert wording.highlights(unusual) == [
        "1 deck", *usual[1:], "Double on 9-11", "Split to 3 hands"
    ]  # fmt: skip


@pytest.mark.parametrize("max_hands", [2, 3])
def test_aces_are_said_to_split_again_only_where_a_spot_has_room(max_hands):
    rules = Rules(resplit_aces=True, max_hands=max_hands)
    assert ("Aces may be split again" in wording.highlights(rules)) == (max_hands == 3)
    assert ("may split again" in wording.explanations(rules)["split"]) == (max_hands == 3)
