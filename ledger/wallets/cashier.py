"""The only way that chips enter or leave the casino."""

from typing import Literal

from django.utils.translation import gettext as _

from ledger import clock
from ledger.models import Player
from ledger.wallets import events as e
from ledger.wallets.state import WalletState
from ledger.wallets.stream import locked_wallet

WELCOME_CENTS = 100_000
TOP_UP_INTERVAL = clock.HOUR
MOST_CENTS = 10**14

DeclineCode = Literal[
    "bad_input",
    "excluded",
    "forbidden",
    "id_reused",
    "illegal_move",
    "insufficient_funds",
    "rate_limited",
]


class DeclinedError(Exception):
    """A request to a wallet was refused. It has a code for programs and a sentence for people."""

    def __init__(self, code: DeclineCode, message: str) -> None:
        super().__init__(message)
        self.code = code


def welcome(player: int, cents: int = WELCOME_CENTS) -> WalletState:
    with locked_wallet(player) as wallet:
        wallet.move(e.ChipsIssued(amount=cents, why="welcome"), clock.now())
    return wallet.state


def top_up_objection(state: WalletState, minimum_bet: int, now: int) -> DeclinedError | None:
    """Why the player may not have a top-up now, or None if they may."""
    if state.terms.excluded(now):
        return DeclinedError("excluded", _("Your account cannot stake chips at present."))
    # Held chips count, or betting everything and clearing the bet would double a balance.
    if state.balance + state.held >= min(minimum_bet, WELCOME_CENTS):
        return DeclinedError("illegal_move", _("You still have enough chips for a bet."))
    if Player.objects.filter(pk=state.player, is_outside=True).exists():
        sentence = _("You are out of chips. They come from the site or app that sent you here.")
        return DeclinedError("forbidden", sentence)
    # The last top-up may be dated in the future, if the clock was wrong then. Taking the distance
    # either way keeps that from barring top-ups until the date comes.
    if abs(now - state.terms.topped_up_at) < TOP_UP_INTERVAL:
        return DeclinedError("rate_limited", _("The cashier tops you up once an hour."))
    return None


def top_up(player: int, minimum_bet: int) -> WalletState:
    with locked_wallet(player) as wallet:
        state, now = wallet.state, clock.now()
        if objection := top_up_objection(state, minimum_bet, now):
            raise objection
        missing = WELCOME_CENTS - state.balance - state.held
        wallet.move(e.ChipsIssued(amount=missing, why="top_up"), now)
    return wallet.state


def check_adjustment(state: WalletState, cents: int, *staff: int | None) -> None:
    if state.player in staff:
        raise DeclinedError("bad_input", "No one may adjust their own wallet.")
    if not 0 < abs(cents) <= MOST_CENTS:
        raise DeclinedError("bad_input", f"An adjustment is from 1 to {MOST_CENTS:,} cents.")
    if state.balance + cents < 0:
        raise DeclinedError("insufficient_funds", "That would take the balance below zero.")


def adjust(
    player: int,
    cents: int,
    actor: int | None,
    reason: str,
    round: str | None,
    approver: int | None = None,
) -> WalletState:
    event = e.BalanceAdjusted(amount=cents, actor=actor, reason=reason, round=round)
    if approver is not None:
        if approver == actor:
            raise DeclinedError("bad_input", "No one may approve their own request.")
        event.approver = approver
    with locked_wallet(player) as wallet:
        check_adjustment(wallet.state, cents, actor, approver)
        wallet.move(event, clock.now())
    return wallet.state
