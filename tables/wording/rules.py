"""Puts a game's rules into words for each place that shows them, from the entries in `RULES`."""

from typing import Any

from msgspec import inspect
from msgspec.structs import asdict

from tables.blackjack.rules import CHIP, Rules
from tables.wording.amounts import chips, percent
from tables.wording.rule_words import BET_LIMITS, INSURANCE_PAYS, RULES, Text, Value, Words
from tables.wording.times import duration

EXAMPLE_BET = 10 * CHIP

_DECLARATION: Any = inspect.type_info(Rules)
_TYPES: dict[str, inspect.Type] = {field.name: field.type for field in _DECLARATION.fields}


def possible_values(name: str) -> range | tuple[Any, ...]:
    match _TYPES[name]:
        case inspect.LiteralType(values=values):
            return tuple(value for value in values if value is not None)
        case inspect.IntType(ge=int(least), le=int(most), multiple_of=step):
            return range(least, most + 1, step or 1)
        case inspect.BoolType():
            return False, True
    raise TypeError(f"{name} is not a choice, a yes or no, or a number with bounds")


def highlights(rules: Rules) -> list[str]:
    """The few lines by which a player compares games."""
    values = asdict(rules)
    texts = {name: words.highlight for name, words in _in_effect(values).items()}
    return [line for name, text in texts.items() if (line := _filled(text, name, values[name]))]


def explanations(rules: Rules) -> dict[str, str]:
    """The text of the rules page that depends on the game, by paragraph."""
    values = asdict(rules)
    blanks = {name: _in_a_sentence(name, value) for name, value in values.items()} | {
        "example_bet": chips(EXAMPLE_BET),
        "example_prize": chips(rules.blackjack_prize(EXAMPLE_BET)),
        "example_insurance": chips(rules.insurance_price(EXAMPLE_BET)),
    }
    paragraphs: dict[str, list[str]] = {}
    for name, words in _in_effect(values).items():
        for text in words.explanation:
            paragraphs.setdefault(RULES[name].paragraph, []).append(text % blanks)
    return {paragraph: " ".join(sentences) for paragraph, sentences in paragraphs.items()}


def felt_print() -> dict[str, object]:
    """The felt's line for every value of every rule, since rules may change under an open page."""
    lines = {
        name: [
            (value, _filled(rule.words(value).felt, name, value)) for value in possible_values(name)
        ]
        for name, rule in RULES.items()
        if not rule.unit  # Amounts and times have too many values to list.
    }
    return {
        "lines": lines,
        "needs": {name: rule.needs for name, rule in RULES.items() if rule.needs},
        "limits": str(BET_LIMITS),
        "insurance": str(INSURANCE_PAYS),
    }


def console_value(name: str, value: Value) -> str:
    if isinstance(value, str):
        return RULES[name].values[value].console
    if isinstance(value, bool):
        return "yes" if value else "no"
    return chips(value) if RULES[name].unit == "chips" else str(value)


def console_values(rules: Rules) -> dict[str, str]:
    """Every rule's value, by the rule's label."""
    return {RULES[name].label: console_value(name, value) for name, value in asdict(rules).items()}


def console_changes(before: Rules, after: Rules) -> list[str]:
    old, new = console_values(before), console_values(after)
    return [f"{label}: {old[label]} → {new[label]}" for label in new if old[label] != new[label]]


def _in_effect(values: dict[str, Any]) -> dict[str, Words]:
    return {
        name: rule.words(values[name])
        for name, rule in RULES.items()
        if all(values[other] >= least for other, least in rule.needs.items())
    }


def _filled(text: Text, name: str, value: Value) -> str:
    return text % {name: value}


def _in_a_sentence(name: str, value: Any) -> Any:
    match RULES[name].unit:
        case "chips":
            return chips(value)
        case "seconds":
            return duration(value)
        case "percent":
            return percent(value, 0)
    return value
