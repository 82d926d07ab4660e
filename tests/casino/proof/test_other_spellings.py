"""Stored JSON is judged by its values, so a later release may write the same in other words."""

import json

import pytest
from django.db import transaction

from casino.proof.round_check import check_round
from ledger.models import Event, Wallet
from tables import models
from tables.reading import stored_rounds
from tests.support.gambler import plain

pytestmark = pytest.mark.sqlite_only

HEADS = {models.Table: "state", models.Game: "rules", Wallet: "terms"}


def without_a_rule(text):
    """As a release that had no `surrender` would have written it."""
    return text.replace('"surrender":false,', "")


def test_what_was_stored_before_a_rule_existed_is_clean(played, owner, both, casino):
    older = Event.objects.filter(stream__in=[played.stream, "game:classic"])
    for event in older.filter(payload__contains='"surrender":false'):
        owner.set(event, payload=without_a_rule(event.payload))
    owner.rehash(played.stream)
    owner.rehash("game:classic")
    for model, column in HEADS.items():
        for key, text in model.objects.values_list("pk", column):
            spaced = json.dumps(json.loads(without_a_rule(text)))
            model.objects.filter(pk=key).update(**{column: spaced})
    for ran in (*both(), casino("rebuild")):
        assert (ran.status, ran.faults) == (0, [])
    assert [result.ok for result in check_round(played.round(2))[:3]] == [True] * 3


AMBIGUOUS = [
    ("card_dealt", '{"spot"', '{"note":1,"spot"', "'note' is unknown"),
    ("card_dealt", '{"spot"', '{"card":"AS","spot"', "'card' is repeated"),
    ("card_dealt", '{"spot"', '{"c\\u0061rd":"AS","spot"', "'card' is repeated"),
    ("bet_placed", '"command":{', '"command":{"note":1,', "'note' is unknown"),
    ("bet_placed", '"bets":{', '"bets":{"1":5,', "'1' is repeated"),
    ("bet_placed", '"bets":{', '"bets":{"-0":5,', "'-0' is unknown"),
    ("round_opened", '"rules":{', '"rules":{"decks":1,', "'decks' is repeated"),
    ("round_opened", '"rules":{', '"rules":{"note":1,', "unknown field `note`"),
    ("round_opened", "1000]]", "1000,7]]", "index 3 of a list is unknown"),
    ("stake_held", '{"amount"', '{"amount":1,"amount"', "'amount' is repeated"),
]


@pytest.mark.parametrize(("kind", "old", "new", "told"), AMBIGUOUS)
def test_an_unknown_or_repeated_key_is_a_fault(played, owner, both, casino, kind, old, new, told):
    event = played.event(kind)
    owner.set(event, payload=event.payload.replace(old, new))
    owner.rehash(event.stream)
    for ran in (*both(), casino("rebuild")):
        assert ran.names(f"{event.stream}, version {event.version}", told)


def test_a_record_with_an_unknown_or_repeated_key_in_an_event_is_refused(played, casino, save):
    text = json.dumps(plain(stored_rounds.record_of(played.round(2))))
    for extra, told in (('"note": 1', "is unknown"), ('"card": "AS"', "is repeated")):
        ran = casino("verify", save(text.replace('"card_dealt",', f'"card_dealt", {extra},')))
        assert (ran.status, told in ran.error) == (2, True)


def test_a_head_with_another_value_or_an_ambiguous_key_is_a_fault(played, casino):
    for model, key, old, new in [
        (models.Game, "classic", '"decks":6', '"decks":5'),
        (models.Game, "classic", '"decks":6', '"decks":5,"decks":6'),
        (models.Table, played.table, '"decks":6', '"decks":5'),
        (models.Table, played.table, '"stake":', '"note":1,"stake":'),
        (Wallet, played.id, "{", '{"suspended":true,'),
        (Wallet, played.id, "{", '{"note":1,'),
    ]:
        with transaction.atomic():
            row, column = model.objects.filter(pk=key), HEADS[model]
            row.update(**{column: getattr(row.get(), column).replace(old, new)})
            assert casino("audit").names("[projection]", f"another {column}"), new
            transaction.set_rollback(True)
