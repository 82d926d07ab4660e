"""A table's events as sentences, in the active language."""

from collections.abc import Mapping

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tables.blackjack import events as e
from tables.blackjack.commands import CLOSURES
from tables.blackjack.state import Table
from tables.wording.amounts import chips
from tables.wording.names import card_name, game_title, player_name, total_text

# The key is the event's type. `_variant` adds a suffix where one type has several sentences.
TEMPLATES = {
    "table_opened": gettext_noop("The table opens for the game %(game)s."),
    "round_opened": gettext_noop("Round %(round)s opens, with its seed sealed."),
    "bet_placed": gettext_noop("%(name)s bets %(amount)s on %(place)s."),
    "bets_returned:replaced": gettext_noop("%(name)s takes back %(amount)s to bet again."),
    "bets_returned:cleared": gettext_noop("%(name)s takes back %(amount)s."),
    "bets_returned:time_out": gettext_noop("Time runs out, and %(name)s gets back %(amount)s."),
    "bets_returned:pause": gettext_noop("%(name)s gets back %(amount)s, as the table is paused."),
    "bets_returned:closed": gettext_noop("%(name)s gets back %(amount)s, as the table is closed."),
    "bets_returned:room": gettext_noop("%(name)s gets back %(amount)s, by order of the room."),
    "spots_released": gettext_noop("Last round’s spots are free again."),
    "player_readied": gettext_noop("%(name)s is ready."),
    "bets_closed": gettext_noop("No more bets."),
    "card_dealt": gettext_noop("%(name)s gets the %(card)s on %(place)s, total %(total)s."),
    "dealer_drew": gettext_noop("The dealer draws the %(card)s, total %(total)s."),
    "hole_dealt": gettext_noop("The dealer takes a card face down."),
    "hole_turned": gettext_noop("The dealer turns over the %(card)s, total %(total)s."),
    "insurance_offered": gettext_noop("The dealer offers insurance."),
    "insurance_taken": gettext_noop("%(name)s insures %(place)s for %(amount)s."),
    "insurance_passed": gettext_noop("%(name)s passes on insurance for %(place)s."),
    "dealer_peeked:true": gettext_noop("The dealer peeks, and has blackjack."),
    "dealer_peeked:false": gettext_noop("The dealer peeks: no blackjack."),
    "play_started": gettext_noop("Play begins. The dealer’s second card comes last."),
    "hand_hit": gettext_noop("%(name)s hits on %(place)s."),
    "hand_stood": gettext_noop("%(name)s stands on %(place)s."),
    "hand_surrendered": gettext_noop("%(name)s surrenders %(place)s."),
    "hand_doubled": gettext_noop("%(name)s doubles %(place)s for %(amount)s."),
    "hand_split": gettext_noop("%(name)s splits %(place)s for %(amount)s."),
    "insurance_settled:true": gettext_noop("%(name)s wins %(net)s by insuring %(place)s."),
    "insurance_settled:false": gettext_noop("%(name)s loses %(net)s of insurance on %(place)s."),
    "hand_settled:blackjack": gettext_noop("%(name)s has blackjack on %(place)s and wins %(net)s."),
    "hand_settled:win": gettext_noop("%(name)s wins %(net)s on %(place)s."),
    "hand_settled:push": gettext_noop("%(name)s pushes on %(place)s and keeps %(stake)s."),
    "hand_settled:lose": gettext_noop("%(name)s loses %(net)s on %(place)s."),
    "hand_settled:bust": gettext_noop("%(name)s is bust on %(place)s and loses %(net)s."),
    "hand_settled:surrender": gettext_noop("%(name)s gives up %(net)s on %(place)s."),
    "stakes_refunded": gettext_noop("%(name)s is refunded %(amount)s."),
    "round_settled": gettext_noop("The round is settled, and its seed is published."),
    "round_voided": gettext_noop("The round is void, and every stake goes back."),
    "shuffle_started": gettext_noop("The cut card is out: the dealer shuffles."),
    "shoe_shuffled": gettext_noop("The shoe is full again."),
    "clock_restarted": gettext_noop("The clock starts afresh after an outage."),
    "game_changed": gettext_noop("New rules for %(game)s apply from the next opening."),
    "table_paused": gettext_noop("The table is paused."),
    "table_resumed": gettext_noop("The pause is over."),
    "table_paused:closed": gettext_noop("The table closes."),
    "table_resumed:closed": gettext_noop("The table reopens."),
    "member_seated": gettext_noop("%(name)s sits down with a stack of %(stack)s."),
    "member_unseated": gettext_noop("%(name)s leaves the table."),
    "member_restacked": gettext_noop("%(name)s gets a fresh stack of %(stack)s."),
    "member_restacked:kept": gettext_noop("%(name)s keeps %(stack)s, and needs no fresh stack."),
    "unseat_ordered": gettext_noop("%(name)s leaves the table after this round."),
    "restack_ordered": gettext_noop("%(name)s will have at least %(stack)s after this round."),
    "wait_started": gettext_noop("The table waits for the standings."),
    "wait_ended": gettext_noop("The tournament goes on."),
}
# The same sentences, addressed to the player whom they concern.
OWN_TEMPLATES = {
    "bet_placed": gettext_noop("You bet %(amount)s on %(place)s."),
    "bets_returned:replaced": gettext_noop("You take back %(amount)s to bet again."),
    "bets_returned:cleared": gettext_noop("You take back %(amount)s."),
    "bets_returned:time_out": gettext_noop("Time runs out, and you get back %(amount)s."),
    "bets_returned:pause": gettext_noop("You get back %(amount)s, as the table is paused."),
    "bets_returned:closed": gettext_noop("You get back %(amount)s, as the table is closed."),
    "bets_returned:room": gettext_noop("You get back %(amount)s, by order of the room."),
    "player_readied": gettext_noop("You are ready."),
    "card_dealt": gettext_noop("You get the %(card)s on %(place)s, total %(total)s."),
    "insurance_taken": gettext_noop("You insure %(place)s for %(amount)s."),
    "insurance_passed": gettext_noop("You pass on insurance for %(place)s."),
    "hand_hit": gettext_noop("You hit on %(place)s."),
    "hand_stood": gettext_noop("You stand on %(place)s."),
    "hand_surrendered": gettext_noop("You surrender %(place)s."),
    "hand_doubled": gettext_noop("You double %(place)s for %(amount)s."),
    "hand_split": gettext_noop("You split %(place)s for %(amount)s."),
    "insurance_settled:true": gettext_noop("You win %(net)s by insuring %(place)s."),
    "insurance_settled:false": gettext_noop("You lose %(net)s of insurance on %(place)s."),
    "hand_settled:blackjack": gettext_noop("You have blackjack on %(place)s and win %(net)s."),
    "hand_settled:win": gettext_noop("You win %(net)s on %(place)s."),
    "hand_settled:push": gettext_noop("You push on %(place)s and keep %(stake)s."),
    "hand_settled:lose": gettext_noop("You lose %(net)s on %(place)s."),
    "hand_settled:bust": gettext_noop("You are bust on %(place)s and lose %(net)s."),
    "hand_settled:surrender": gettext_noop("You give up %(net)s on %(place)s."),
    "stakes_refunded": gettext_noop("You are refunded %(amount)s."),
    "member_seated": gettext_noop("You sit down with a stack of %(stack)s."),
    "member_unseated": gettext_noop("You leave the table."),
    "member_restacked": gettext_noop("You get a fresh stack of %(stack)s."),
    "member_restacked:kept": gettext_noop("You keep %(stack)s, and need no fresh stack."),
    "unseat_ordered": gettext_noop("You leave the table after this round."),
    "restack_ordered": gettext_noop("You will have at least %(stack)s after this round."),
}
AUTOMATIC = gettext_noop("%(sentence)s (automatic)")
SPOT = gettext_noop("spot %(spot)s")
SPLIT_HAND = gettext_noop("hand %(hand)s of spot %(spot)s")


def sentence(
    event: e.Event, table_after: Table, names: Mapping[int, str], reader: int | None = None
) -> str:
    """Plain text, not HTML. What concerns the player `reader` is told to them as "you"."""
    values = _values(event, table_after, names)
    own = reader is not None and values["player"] == reader
    text = _((OWN_TEMPLATES if own else TEMPLATES)[event.type + _variant(event)]) % values
    return _(AUTOMATIC) % {"sentence": text} if is_automatic(event) else text


def is_automatic(event: e.Event) -> bool:
    """Whether the table did this by itself, as on a time-out or a pause."""
    return bool(getattr(event, "automatic", False))


def _variant(event: e.Event) -> str:
    match event:
        case e.BetsReturned():
            return f":{event.why}"
        case e.TablePaused() | e.TableResumed() if event.scope in CLOSURES:
            return ":closed"
        case e.MemberRestacked(amount=0):
            return ":kept"
        case e.HandSettled():
            return f":{event.outcome}"
        case e.DealerPeeked():
            return ":true" if event.blackjack else ":false"
        case e.InsuranceSettled():
            return ":true" if event.paid else ":false"
    return ""


def _values(event: e.Event, table: Table, names: Mapping[int, str]) -> dict[str, object]:
    values: dict[str, object] = {"round": table.round}
    player = getattr(event, "player", None)
    for spot in table.spots:
        if spot.number == getattr(event, "spot", None):
            player = spot.player
            # Name the hand if its spot has several. Insurance and a first split concern the spot.
            whole = isinstance(event, e.HandSplit) and len(spot.hands) == 2
            hand = getattr(event, "hand", None)
            named = hand is not None and len(spot.hands) > 1 and not whole
            place = _(SPLIT_HAND if named else SPOT)
            values["place"] = place % {"spot": spot.number, "hand": (hand or 0) + 1}
    values["player"] = player
    if player is not None:
        values["name"] = player_name(player, names)
    if isinstance(event, e.Staked | e.BetsReturned | e.StakesRefunded):
        values["amount"] = chips(event.amount)
    elif isinstance(event, e.Settled):
        values |= {"net": chips(abs(event.paid - event.stake)), "stake": chips(event.stake)}
    elif isinstance(event, e.StackSet | e.RestackOrdered):
        values["stack"] = chips(event.stack)
    elif isinstance(event, e.CardDealt | e.DealerDrew):
        values |= {"card": card_name(event.card), "total": total_text(event.total, event.soft)}
    elif isinstance(event, e.TableOpened | e.GameChanged):
        values["game"] = game_title(event.game.name)
    return values
