"""Players send random commands and repeats, while clocks, operators and rollbacks interfere."""

import random
from collections import Counter
from contextlib import suppress
from typing import get_args

import pytest
from django.core.management import call_command
from django.db import transaction
from django.db.models import Sum
from django.test import TestCase

from ledger import clock, store
from ledger.codec import published
from ledger.models import Event, NotableEvent, Wallet
from ledger.refusals import RefusedError, unless_already_so
from ledger.wallets.events import LimitKind, Setter
from tables import models
from tables.blackjack.cards import CARDS
from tables.blackjack.commands import Play
from tables.blackjack.rules import Rules
from tables.reading import stored_rounds
from tables.writing import operating, protection, writer
from tables.writing.messages import Request
from tests.support.dealers import deal_from
from tests.support.gambler import Gambler, plain

PROJECTIONS = [
    Wallet,
    NotableEvent,
    models.Casino,
    models.Game,
    models.Table,
    models.AcceptedCommand,
]
PROJECTIONS += [models.Round, models.Seat, models.Total]
STEPS, CHIPS = 150, 3000


def random_rules(chance):
    return Rules(
        decks=3,
        penetration=chance.choice([0, 20, 90]),
        hit_soft_17=chance.random() < 0.5,
        peek=chance.choice(["ace", "ace_ten", "none"]),
        insurance_stake=chance.choice(["1/2", "3/2"]),
        max_hands=4,
        resplit_aces=chance.random() < 0.5,
        surrender=True,
        shuffle_seconds=chance.choice([0, 3]),
    )


def drawing(view):
    """What a client can keep current from events alone."""
    return {
        **{key: view[key] for key in ("version", "round", "rules", "shoe", "commitment")},
        **{key: view[key] for key in ("dealer", "face_down")},
        "spots": {
            spot["spot"]: {
                "player": spot["player"],
                "insurance": spot["insurance"],
                "hands": [[hand["stake"], *hand["cards"]] for hand in spot["hands"]],
            }
            for spot in view["spots"]
        },
    }


def follow(drawn, event):
    """A client's reducer, written from the API's manual and sharing nothing with the engine."""
    assert event["version"] == drawn["version"] + 1
    drawn["version"] += 1
    spot, index = drawn["spots"].get(event.get("spot")), event.get("hand", 0)
    match event["type"]:
        case "round_opened":
            drawn |= {key: event[key] for key in ("round", "rules", "shoe", "commitment")}
            drawn |= {"dealer": [], "face_down": False, "spots": {}}
        case "bet_placed":
            fresh = {"player": event["player"], "insurance": None, "hands": [[event["amount"]]]}
            drawn["spots"][event["spot"]] = fresh
        case "bets_returned":
            spots = drawn["spots"].items()
            drawn["spots"] = {n: each for n, each in spots if each["player"] != event["player"]}
        case "card_dealt":
            spot["hands"][index].append(event["card"])
        case "dealer_drew" | "hole_turned":
            drawn["dealer"].append(event["card"])
            drawn["face_down"] = False
        case "hole_dealt":
            drawn["face_down"] = True
        case "insurance_taken" | "insurance_passed":
            spot["insurance"] = event.get("amount", 0)
        case "hand_doubled":
            spot["hands"][index][0] += event["amount"]
        case "hand_split":
            spot["hands"].insert(index + 1, [event["amount"], spot["hands"][index].pop()])


def accepted(gambler, plays, version):
    """Tries the commands for real, in one batch, and takes them back."""
    requests = [
        gambler.request(play, version=version, **({"bets": {}} if play == "bet" else {}))
        for play in plays
    ]
    with transaction.atomic():
        results = writer.submit(requests)
        transaction.set_rollback(True)
    return [play for play, result in zip(plays, results, strict=True) if not result.refusal]


def check_legal_moves(gambler, view):
    """A refused command changes nothing, so those that should be refused can share a batch."""
    legal = view["you"]["legal"]
    others = [play for play in get_args(Play) if play not in legal]
    assert accepted(gambler, others, view["version"]) == []
    alone = [play for play in get_args(Play) if play not in others]
    assert [play for play in alone if accepted(gambler, [play], view["version"])] == legal


def act(chance, gambler, sent, wait):
    roll, view = chance.random(), gambler.view
    if roll < 0.08:
        wait(chance.choice([4, 16, 21, 301, 301, 86_400, -20, -300, -86_400]))
    elif roll < 0.12:
        with suppress(RefusedError):
            interfere(chance, view)
    elif roll < 0.16:
        protect(chance, gambler)
    elif roll < 0.22 and sent:
        repeat = chance.choice(sent)
        writer.submit([Request(repeat.table, repeat.command)])
    else:
        legal = [play for play in view["you"]["legal"] if play != "bet" or not view["you"]["held"]]
        play = chance.choice(legal if legal and roll < 0.85 else get_args(Play))
        spots = chance.sample(range(1, view["spot_count"] + 1), chance.randint(0, 3))
        extra = (
            {"bets": {n: chance.choice([100, 300, 700]) for n in spots}} if play == "bet" else {}
        )
        version = max(view["version"] - chance.choice([0] * 9 + [3]), 0)
        sent.append(gambler.request(play, version=version, **extra))
        writer.submit(sent[-1:])


def interfere(chance, view):
    if view["phase"] == "paused" or chance.random() < 0.2:
        operating.set_table_paused(view["table"], view["phase"] != "paused", None, "test")
    elif chance.random() < 0.5:
        operating.void_round(view["table"], view["round"], None, "test")
    else:
        operating.save_game("random", random_rules(chance), None, "test")


def protect(chance, gambler):
    roll, terms = chance.random(), gambler.wallet_state.terms
    if terms.suspended or roll < 0.1:
        protection.set_suspended(gambler.id, not terms.suspended, None, "test")
    elif roll < 0.2:
        protection.take_break(gambler.id, 20 * clock.SECOND)
    else:
        limit = {chance.choice(get_args(LimitKind)): chance.choice([None, 700, 1500, 3000])}
        with unless_already_so():
            protection.set_limits(gambler.id, limit, chance.choice(get_args(Setter)), None)


def committed():
    """Lets the journal note that it was applied, or every later command would apply it again."""
    return TestCase.captureOnCommitCallbacks(execute=True)


def go_back(chance, gamblers, sent, wait, undone):
    """Loses some play. No round that the database then holds open may be played on."""
    restores, played = (
        Event.objects.filter(type="site_restored"),
        Event.objects.filter(stream__startswith="table:"),
    )
    restore_count, event_count = restores.count(), played.count()
    with undone():
        while played.count() == event_count:
            act(chance, chance.choice(gamblers), sent, wait)
    reopened = [row.current for row in models.Table.objects.filter(game="random")]
    with committed():
        writer.submit([Request(chance.choice(gamblers).table)])
    assert restores.count() == restore_count + 1
    assert not Wallet.objects.exclude(held=0).exists()
    for table in reopened:
        now = writer.order(table.id, None).snapshot.table
        assert now.stage == "ended" or now.commitment != table.commitment
        if table.stage != "ended":
            assert models.Round.objects.get(table=table.id, number=table.round).voided


def check_chips(gamblers):
    wallets = Wallet.objects.all()
    assert all(wallet.balance >= 0 and wallet.held >= 0 for wallet in wallets)
    won = models.Round.objects.aggregate(net=Sum("net", default=0))["net"]
    assert sum(wallet.balance + wallet.held for wallet in wallets) == CHIPS * len(gamblers) + won
    tables = [row.current for row in models.Table.objects.all()]
    felt = [spot.staked for table in tables if table.stage != "ended" for spot in table.spots]
    assert sum(wallet.held for wallet in wallets) == sum(felt)


def check_clocks():
    """After a sweep, no deadline has passed, and none is further off than the longest turn."""
    now = clock.now()
    for deadline in models.Table.objects.exclude(deadline=None).values_list("deadline", flat=True):
        assert now - clock.MINUTE < deadline <= now + 301 * clock.SECOND


def check_cards():
    for row in models.Round.objects.all():
        record = stored_rounds.record_of(row)
        shoe = Counter(dict(zip(CARDS, record["proof"]["shoe"], strict=True)))
        from_the_shoe = record["cards"][: shoe.total()]
        assert Counter(from_the_shoe) <= shoe
        assert max(Counter(record["cards"]).values(), default=0) <= record["rules"].decks


def projections():
    return {model: sorted(map(str, model.objects.values_list())) for model in PROJECTIONS}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 2, 3, 4])
def test_the_invariants_hold_whatever_happens(undone, wait, monkeypatch, seed):
    chance = random.Random(seed)
    deal_from(monkeypatch, chance.randbytes(32), lambda: chance.randbytes(16).hex())
    with committed():
        operating.replace_key("test")
    operating.save_game("random", random_rules(chance), None, "test")
    operating.open_table("random", "random", None, "test")
    gamblers = [Gambler("random", cents=CHIPS) for _ in range(3)]
    gamblers.append(Gambler(game="random", cents=CHIPS))
    drawings, sent = {gambler.table: drawing(gambler.view) for gambler in gamblers}, []
    for step in range(STEPS):
        gambler = chance.choice(gamblers)
        if step % 40 == 39:
            go_back(chance, gamblers, sent, wait, undone)
        act(chance, gambler, sent, wait)
        check_chips(gamblers)
        wait(0)
        check_clocks()
        view, drawn = gambler.view, drawings[gambler.table]
        for event in plain(published(store.read(f"table:{gambler.table}", drawn["version"] + 1))):
            follow(drawn, event)
        assert drawn == drawing(view)
        if step % 3 == 0:
            check_legal_moves(gambler, view)
    assert models.Round.objects.filter(voided=False).count() >= 3
    check_cards()
    before = projections()
    call_command("rebuild")
    assert projections() == before
    for model in PROJECTIONS:
        model.objects.all().delete()
    call_command("rebuild")
    assert projections() == before
    call_command("audit")
