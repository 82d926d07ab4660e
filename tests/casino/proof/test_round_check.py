import json

import pytest

from casino.proof.round_check import check_round
from ledger.models import Event
from ledger.wallets.state import changes
from tables import models
from tests.casino.proof.everything import make_history

pytestmark = pytest.mark.sqlite_only


def ticks(round):
    return [tick.ok for tick in check_round(round)[:3]]


@pytest.mark.slow
def test_every_honest_round_is_ticked_in_three_queries(
    db, wait, monkeypatch, django_assert_max_num_queries
):
    make_history(wait, monkeypatch)
    unprovable = 0
    for round in models.Round.objects.all():
        with django_assert_max_num_queries(3):
            check = check_round(round)
        ending = Event.objects.get(stream=f"table:{round.table}", version=round.last_version)
        has_seed = json.loads(ending.payload)["seed"] is not None
        assert [tick.ok for tick in check[:3]] == [True, has_seed or None, True]
        unprovable += not has_seed
        played = [each.event for each in check.movements if each.event.type != "stack_changed"]
        assert sum(changes(event)[0] for event in played) == round.net
    assert unprovable


def test_stacked_cards_fail_the_proof_and_nothing_else(played, stack):
    stack("TS 9H 6D 8C 4S")
    played.play_round()
    assert ticks(played.round(4)) == [True, False, True]


def test_an_edited_event_crosses_the_chain_of_its_round_only(played, owner):
    event = played.event("hand_settled")
    owner.edit(event, paid=7777)
    check = check_round(played.round(2))
    assert [tick.ok for tick in check[:3]] == [False, None, False]
    assert check.chain.explanation.startswith(f"Version {event.version}:")
    assert ticks(played.round(1)) == ticks(played.round(3)) == [True, True, True]


def test_a_payment_missing_from_the_wallet_crosses_the_payout(played, owner):
    event = played.event("stake_settled")
    owner.remove(played.wallet, event.version, event.version)
    assert ticks(played.round(2)) == [True, True, False]


def test_an_edited_summary_crosses_the_payout(played):
    models.Round.objects.update(net=7)
    assert ticks(played.round(2)) == [True, True, False]


def test_a_round_whose_events_are_gone_earns_no_tick(played, owner):
    round = played.round(2)
    owner.remove(played.stream, round.first_version, round.last_version)
    assert not any(ticks(round))
