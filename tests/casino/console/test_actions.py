import msgspec
import pytest
from django.core.exceptions import ValidationError

from casino.console.forms.fields import SignedChipsField
from ledger.models import Event
from tables import models
from tables.blackjack.rules import Rules
from tables.writing import cashier, operating, protection
from tests.casino.console.pages import address, filled, rows, send, text
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


def do(console, name, /, *arguments, **form):
    response = send(console, address(name, *arguments), **{"reason": "Good\r\ncause "} | form)
    assert response.status_code == 302, text(response)


def refusal(console, name, /, *arguments, **form):
    events = Event.objects.count()
    page = text(send(console, address(name, *arguments), **{"reason": "Good cause"} | form))
    assert Event.objects.count() == events
    return page


def latest(console):
    """The newest significant event, without its time."""
    return rows(console.get(address("significant")))[0].split(" ", 4)[4]


@pytest.mark.parametrize(
    ("typed", "cents"),
    [
        ("25", 2500), (" -12,5 ", -1250), ("+0.07", 7), ("− 1 000,10", -100010), ("1,000", 100000),
        ("0.29", 29), ("1.234,56", 123456), ("900719925474.09", 90071992547409),
    ],
)  # fmt: skip
def test_amounts_are_read_as_people_type_them(typed, cents):
    assert SignedChipsField().clean(typed) == cents


@pytest.mark.parametrize("typed", ["", "-", "--5", "1e3", "NaN", "0.001", "1.250", "9" * 16, "5-"])
def test_an_amount_that_could_be_misread_is_refused(typed):
    with pytest.raises(ValidationError):
        SignedChipsField().clean(typed)


def test_every_action_needs_a_reason(console, ann):
    actions = [
        ("pause-casino",), ("open-table",), ("table-game", "classic"), ("pause-table", "classic"),
        ("void", "classic-1"), ("adjust", ann.id), ("suspend", ann.id), ("limits", ann.id),
    ]  # fmt: skip
    form = {"amount": "5", "daily_loss": "5", "game": "vegas", "table": "new"}
    for action in actions:
        assert "Reason This field is required" in refusal(console, *action, **form, reason=" ")


def test_the_forms_whose_reason_players_can_read_say_so(console):
    at_tables = [("void", "classic-1"), ("pause-table", "classic"), ("table-game", "classic")]
    for action in (*at_tables, ("resume-table", "classic"), ("open-table",)):
        assert "where players can read it" in text(console.get(address(*action)))


def test_an_adjustment_is_tied_to_its_round_and_recorded(console, ann, play):
    round = play(ann, "lose")
    do(console, "adjust", ann.id, amount=" 12,5", round=round.upper())
    assert ann.wallet_state.balance == 100_250
    assert latest(console) == (
        f"Balance adjusted ann {round} +12.50 chips: 990 → 1,002.50 Good cause boss"
    )
    movement = rows(console.get(address("round", round)))[-1]
    assert "Adjustment: Good cause by boss 990.00 +12.50" in movement
    assert "Adjustment" not in text(console.get(address("round", play(ann, "win"))))


def test_an_adjustment_sent_twice_pays_once_unless_it_is_confirmed(console, ann):
    path = address("adjust", ann.id)
    form = filled(console.get(path)) | {"amount": "5", "reason": "x"}
    console.post(path, form)
    again = console.post(path, form)
    assert "adjusted after you opened the form" in text(again)
    assert ann.wallet_state.balance == 100_500
    console.post(path, filled(again))
    assert ann.wallet_state.balance == 101_000


def test_an_adjustment_that_makes_no_sense_is_refused(console, boss, ann, play):
    others = play(Gambler(), "win")
    cases = [
        (ann.id, {"amount": "-1000.01"}, "below zero"),
        (ann.id, {"amount": "0"}, "changes nothing"),
        (ann.id, {"round": "classic-9"}, "No round with that id"),
        (ann.id, {"round": others}, "no stake in that round"),
        (boss.pk, {}, "No one may adjust their own wallet"),
    ]
    for player, form, problem in cases:
        assert problem in refusal(console, "adjust", player, **{"amount": "5"} | form)


def test_a_void_refunds_the_stakes_and_publishes_the_seed(console, ann, stack):
    stack("TS 9H 6D 8C")
    ann.deal(2500)
    round = f"{ann.table}-1"
    do(console, "void", round)
    assert (ann.wallet_state.balance, ann.wallet_state.held) == (100_000, 0)
    assert latest(console) == f"Round voided {round} Good cause boss"
    page = console.get(address("round", round))
    assert "Ordered by boss : Good cause" in text(page)
    assert len(page.context["story"].seed) == 64
    assert "already ended" in refusal(console, "void", round)


def test_staff_cannot_void_a_round_that_they_play_in(console, boss):
    cashier.welcome(boss.pk)
    seated = Gambler("classic")
    seated.id = boss.pk
    seated.bet()
    assert "a round that they play in" in refusal(console, "void", "classic-1")


@pytest.mark.parametrize("scope", ["table", "casino"])
def test_a_pause_lets_the_dealt_round_finish_and_takes_no_more_bets(scope, console, ann, stack):
    stack("TS 9H TD 8C")
    ann.deal()
    where = [ann.table] if scope == "table" else []
    do(console, f"pause-{scope}", *where)
    assert latest(console).startswith(f"{scope.capitalize()} paused")
    assert "already paused" in refusal(console, f"pause-{scope}", *where)
    assert ann.play("stand")["view"]["phase"] == "paused"
    do(console, f"resume-{scope}", *where)
    assert ann.view["phase"] == "betting"


def test_a_table_is_opened_and_its_game_changed(console):
    do(console, "open-table", table=" High-Rollers ", game="vegas")
    assert latest(console) == "Table opened high-rollers Game: vegas Good cause boss"
    do(console, "table-game", "high-rollers", game="classic")
    assert "high-rollers Game: vegas → classic Good cause boss" in latest(console)
    assert Gambler("high-rollers").view["game"] == "classic"
    assert "already runs" in refusal(console, "table-game", "high-rollers", game="classic")
    assert "already open" in refusal(console, "open-table", table="classic", game="vegas")
    assert "is not a name" in refusal(console, "open-table", table="a b", game="vegas")


def test_a_suspension_stops_bets_until_it_is_lifted(console, ann):
    do(console, "suspend", ann.id)
    assert ann.refusal("bet", bets={1: 100}) == "excluded"
    assert latest(console) == "Suspension ann Suspended Good cause boss"
    do(console, "reinstate", ann.id)
    assert ann.bet()["view"]["you"]["held"] == 1000


def test_an_operators_limit_tightens_at_once_and_loosens_in_two_days(console, ann, wait):
    protection.set_limits(ann.id, {"daily_stake": 9000}, "player", ann.id)
    do(console, "limits", ann.id, daily_stake="20,00")
    assert ann.refusal("bet", bets={1: 2100}) == "limit_reached"
    assert "set by staff: none → 20 Good cause boss" in latest(console)
    assert 'value="20"' in console.get(address("limits", ann.id)).text
    assert "the limits already" in refusal(console, "limits", ann.id, daily_stake="20")
    do(console, "limits", ann.id, daily_stake="")
    assert ann.refusal("bet", bets={1: 2100}) == "limit_reached"
    wait(48 * 3600)
    assert ann.refusal("bet", bets={1: 9100}) == "limit_reached"
    ann.bet(2100)


def rules_form(**changes):
    usual = msgspec.structs.asdict(Rules()) | {"min_bet": "1", "max_bet": "500"}
    return usual | {"reason": "Good cause"} | changes


@pytest.mark.slow
def test_a_change_of_rules_shows_its_effect_on_the_return_before_it_is_saved(console, odds):
    path, form = address("change-game", "classic"), rules_form(max_hands=4)
    form["seen"] = filled(console.get(path))["seen"]
    review = console.post(path, form)
    assert "Return to player: 99.540% → 99.594%" in text(review)
    assert "This change favours the player by 0.054 points" in text(review)
    assert operating.game_named("classic").version == 1
    form["previewed"] = review.context["form"]["previewed"].value()
    assert "Nothing is saved yet" in text(console.post(path, form | {"max_bet": "600"}))
    do(console, "change-game", "classic", **form)
    assert operating.game_named("classic").current.rules == Rules(max_hands=4)
    assert latest(console) == "Rules changed classic Hands from one spot: 2 → 4 Good cause boss"
    assert "the rules already" in refusal(console, "change-game", "classic", **form)
    form["max_hands"] = "3"
    assert "to: Hands from one spot" in refusal(console, "change-game", "classic", **form)


@pytest.mark.slow
def test_a_new_game_that_the_house_would_lose_gets_a_plain_notice(console, odds):
    form = rules_form(name="Generous", decks=1, surrender=True)
    review = console.post(address("create-game"), form)
    assert "These rules favour the player" in text(review)
    do(console, "create-game", **form, previewed=review.context["form"]["previewed"].value())
    assert models.Game.objects.get(name="generous").current.rules == Rules(decks=1, surrender=True)
    assert "favours the player" in rows(console.get(address("games")))[-1]


def test_rules_that_cannot_be_used_are_refused_before_any_review(console):
    cases = [
        ({"decks": 9}, "less than or equal to 8"),
        ({"min_bet": "1,50"}, "Type whole chips, 1 to 1,000,000"),
        ({"min_bet": "600"}, "above the maximum"),
        ({"decks": 1, "max_hands": 4}, "3 spots, each split into 4 hands, could need more cards"),
        ({}, "the rules already"),
    ]
    for changes, problem in cases:
        assert problem in refusal(console, "change-game", "classic", **rules_form(**changes))
    assert "exists already" in refusal(console, "create-game", **rules_form(name="Vegas"))
