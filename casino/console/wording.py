"""Operators' actions, wallet events and rules, in the console's words."""

from msgspec.structs import asdict

from casino.console.times import moment_text
from ledger.wallets import events as wallet
from ledger.wallets.state import is_looser
from tables.blackjack.rules import Rules
from tables.wording.sentences import chips

RULE_LABELS = {
    "decks": "Decks",
    "penetration": "Penetration, %",
    "hit_soft_17": "Dealer hits soft 17",
    "blackjack_pays": "Blackjack pays",
    "insurance_stake": "Insurance costs",
    "peek": "Dealer peeks under",
    "double_on": "Double on",
    "double_after_split": "Double after a split",
    "max_hands": "Hands from one spot",
    "surrender": "Surrender",
    "spots_per_player": "Spots for a player",
    "min_bet": "Minimum bet",
    "max_bet": "Maximum bet",
    "bet_seconds": "Seconds to bet",
    "turn_seconds": "Seconds to decide",
    "private_turn_seconds": "Seconds at a private table",
    "shuffle_seconds": "Seconds to shuffle",
}
RULE_WORDS = {
    "1/2": "half the bet",
    "3/2": "1½ times the bet",
    "ace_ten": "an ace or a ten",
    "ace": "an ace",
    "any": "any two cards",
    "9-11": "9 to 11",
    "10-11": "10 or 11",
}
MONEY_RULES = ("min_bet", "max_bet")
LIMIT_LABELS: dict[wallet.LimitKind, str] = {
    "daily_stake": "Daily stake limit",
    "daily_loss": "Daily loss limit",
}


def rule_texts(rules: Rules) -> dict[str, str]:
    return {RULE_LABELS[key]: _rule_text(key, value) for key, value in asdict(rules).items()}


def _rule_text(key: str, value: int | str) -> str:
    if isinstance(value, str):
        return RULE_WORDS.get(value, value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return chips(value) if key in MONEY_RULES else str(value)


def rule_changes(before: Rules, after: Rules) -> list[str]:
    old, new = rule_texts(before), rule_texts(after)
    return [f"{label}: {old[label]} → {new[label]}" for label in new if old[label] != new[label]]


def limit_text(cents: int | None) -> str:
    return "none" if cents is None else chips(cents)


def protection_text(event: wallet.Event) -> str:
    match event:
        case wallet.LimitSet():
            change = f"{limit_text(event.before)} → {limit_text(event.value)}"
            waits = is_looser(event.value, event.before)
            wait = f", from {moment_text(event.effective_at)}" if waits else ""
            return f"{LIMIT_LABELS[event.kind]} set by the {event.setter}: {change}{wait}"
        case wallet.BreakTaken():
            return f"Break taken, until {moment_text(event.until)}"
        case wallet.SuspensionChanged():
            return "Suspended" if event.suspended else "Suspension lifted"
    raise ValueError(f"no words for {event.type}")
