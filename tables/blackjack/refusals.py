"""The reasons for which a table refuses a command."""

from ledger.refusals import Refusal, already, gettext_noop

STALE = Refusal("stale", gettext_noop("The table has moved on since you last saw it."))
PAUSED = Refusal("table_paused", gettext_noop("This table is paused."))
CLOSED = Refusal("table_closed", gettext_noop("This table is closed. Choose another in the lobby."))
RETIRED = Refusal("table_closed", gettext_noop("This game is no longer offered."))
NOT_YOUR_TURN = Refusal("not_your_turn", gettext_noop("It is not your turn."))
SPOT_TAKEN = Refusal("spot_taken", gettext_noop("That spot belongs to another player."))
TABLE_FULL = Refusal("spot_taken", gettext_noop("Every spot at this table is taken."))
NO_FUNDS = Refusal("insufficient_funds", gettext_noop("You do not have enough chips for that."))
NO_SEAT = Refusal("spot_taken", gettext_noop("You have no seat at this table, but you may watch."))
OUT = Refusal("insufficient_funds", gettext_noop("Your stack is below the minimum bet."))
OVER_LIMIT = Refusal("limit_reached", gettext_noop("That would take you past your daily limit."))
EXCLUDED = Refusal("excluded", gettext_noop("Your account cannot stake chips at present."))
PART_OF_A_CHIP = Refusal("bad_bet", gettext_noop("A bet is a whole number of chips."))


def _illegal(sentence: str) -> Refusal:
    return Refusal("illegal_move", sentence)


BETS_CLOSED = _illegal(gettext_noop("Bets are closed until the next round."))
NO_BET = _illegal(gettext_noop("Place a bet first."))
NO_LAST_BET = _illegal(gettext_noop("You had no bet in this table's last round."))
ALREADY_READY = _illegal(gettext_noop("You are ready; the deal waits for the other players."))
NO_INSURANCE = _illegal(gettext_noop("Insurance is not on offer to you now."))
INSURANCE_FIRST = _illegal(gettext_noop("Insurance is answered before any hand is played."))
NO_HAND = _illegal(gettext_noop("No hand is in play."))
NO_HIT = _illegal(gettext_noop("A split ace gets only one card."))
NO_DOUBLE = _illegal(gettext_noop("This hand cannot be doubled."))
NO_SPLIT = _illegal(gettext_noop("This hand cannot be split."))
NO_SURRENDER = _illegal(gettext_noop("This hand cannot be surrendered."))
ALREADY_OPEN = already(gettext_noop("That table is already open."))
ALREADY_PAUSED = already(gettext_noop("That table is already paused."))
NOT_PAUSED = already(gettext_noop("That table is not paused."))
ALREADY_CLOSED = already(gettext_noop("That table is already closed."))
ALREADY_ENDED = _illegal(gettext_noop("That round has already ended."))
