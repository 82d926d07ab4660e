"""The counting course's steps, as questions for the practice page."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

from django.utils.formats import localize
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tables.blackjack.cards import CARDS, POINTS
from tables.blackjack.odds.choices import Situation
from tables.blackjack.odds.counting import Index, running_count, true_count
from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.rulebook import hand_of
from tables.blackjack.rules import Rules
from tables.coaching import stored_odds
from tables.coaching.practice import two_card_hands
from tables.pages.controls import CONTROLS
from tables.wording.names import count_text, total_text

Question: TypeAlias = dict[str, Any]

STEPS = {
    "values": gettext_lazy("Card values"),
    "running": gettext_lazy("Running count"),
    "true": gettext_lazy("True count"),
    "indices": gettext_lazy("Index plays"),
    "insurance": gettext_lazy("When to insure"),
}
PLAYS = [*CONTROLS["moves"], *CONTROLS["answers"]]
TAGS = [
    {"play": "-1", "name": "−1", "key": "-"},
    {"play": "0", "name": "0", "key": "0"},
    {"play": "1", "name": "+1", "key": "+"},
]
_PLAY_NAMES = {control.play: control.name for control in PLAYS}
_CARDS_AT_ONCE = 5


def questions(step: str, rules: Rules) -> list[Question]:
    """One step's questions. `move` is the right answer, a number if there are no `choices`."""
    match step:
        case "values":
            return list(_card_values())
        case "running":
            return list(_running_counts())
        case "true":
            return list(_true_counts(rules.decks))
        case "indices":
            return list(_index_plays(rules, stored_odds.get_or_calculate(rules)))
        case _:
            return list(_insurance(rules, stored_odds.get_or_calculate(rules)))


def _card_values() -> Iterator[Question]:
    for card in random.sample(CARDS, 40):
        yield {
            "cards": [card],
            "question": _("What does this card count?"),
            "choices": ["-1", "0", "1"],
            "move": str(running_count([card])),
            "why": _("2 to 6 count +1, 7 to 9 count 0, and tens and aces count −1."),
        }


def _running_counts() -> Iterator[Question]:
    # The last two cards stay in the deck, since a whole deck always counts 0.
    deck = random.sample(CARDS, 50)
    for dealt in range(0, len(deck), _CARDS_AT_ONCE):
        cards, before = deck[dealt : dealt + _CARDS_AT_ONCE], running_count(deck[:dealt])
        words = {
            "before": count_text(before),
            "tags": ", ".join(count_text(running_count([card])) for card in cards),
        }
        with_reminder = _("The count was %(before)s. What is it now?") % words
        yield {
            "cards": cards,
            "question": _("What is the running count now?") if dealt else with_reminder,
            "retry": with_reminder,
            "move": str(before + running_count(cards)),
            "why": _("The count was %(before)s, and these cards add %(tags)s.") % words,
        }


def _true_counts(decks: int) -> Iterator[Question]:
    # A player judges a shoe to the half deck, and one or two decks to the quarter.
    unit = 26 if decks > 2 else 13
    shoes = [
        (running, left)
        for left in range(unit, decks * len(CARDS), unit)
        for running in range(-12, 17)
        if running and abs(running) <= decks * len(CARDS) - left
        if -6 <= true_count(running, left) <= 8
    ]
    for running, left in random.sample(shoes, 10):
        words = {
            "running": count_text(running),
            "cards": left,
            "decks": localize(left / len(CARDS) if left % len(CARDS) else left // len(CARDS)),
        }
        yield {
            "cards": [],
            "facts": _("Running count: %(running)s. Cards left: %(cards)s.") % words,
            "question": _("What is the true count?"),
            "move": str(true_count(running, left)),
            "why": _("Decks left: %(decks)s. Divide %(running)s by that, and round down.") % words,
        }


def _index_plays(rules: Rules, odds: Odds) -> Iterator[Question]:
    hands = _hands_by_name(rules)
    plays = [index for index in odds.indices if index.hand != "insurance"]
    # Counts near 0 come up most often, so their plays tend to be asked first.
    for index in sorted(plays, key=lambda each: abs(each.true_count) + random.uniform(0, 5)):
        if found := hands.get((index.hand, index.up)):
            yield _at_count(index, random.choice(found), index.true_count + random.randint(-2, 1))


def _insurance(rules: Rules, odds: Odds) -> Iterator[Question]:
    hands = [hand for hand in two_card_hands(rules) if "pass" in hand.legal]
    for index in odds.indices:
        if index.hand == "insurance":
            offsets = random.sample([-4, -3, -2, -1, -1, 0, 0, 1, 2, 3], 10)
            for hand, offset in zip(random.sample(hands, 10), offsets, strict=True):
                yield _at_count(index, hand, index.true_count + offset)


def _hands_by_name(rules: Rules) -> dict[tuple[str, int], list[Situation]]:
    """Every two-card hand, under the name and the up card that its indices have."""
    found = defaultdict[tuple[str, int], list[Situation]](list)
    for situation in two_card_hands(rules):
        first, second = (POINTS[card] for card in situation.cards)
        hand = hand_of(first, second)
        total = f"{'soft' if hand.soft else 'hard'} {hand.total}"
        found[f"pair {first}" if first == second else total, POINTS[situation.up]].append(situation)
    return found


def _at_count(index: Index, situation: Situation, count: int) -> Question:
    hand = hand_of(*[POINTS[card] for card in situation.cards])
    words = {
        "index": count_text(index.true_count),
        "move": _PLAY_NAMES[index.move],
        "otherwise": _PLAY_NAMES[index.otherwise],
    }
    return {
        "cards": situation.cards,
        "up": situation.up,
        "total": total_text(hand.total, hand.soft),
        "question": _("The true count is %(count)s. Which is better?")
        % {"count": count_text(count)},
        "choices": [index.move, index.otherwise],
        "move": index.move if count >= index.true_count else index.otherwise,
        "why": _("At %(index)s or above: %(move)s. Below that: %(otherwise)s.") % words,
    }
