"""What a hint says of the other moves, and where no hint or count is offered."""

import pytest

from ledger.models import Player
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of
from tests.support.party import HouseParty

pytestmark = pytest.mark.django_db


def test_a_hint_gives_a_mistake_the_cost_that_its_review_will(stack):
    stack("5S 6H 6D TC 9S 9H")
    gambler = Gambler()
    gambler.deal(2500)
    client = browser_of(gambler.player)
    mistakes = client.get(f"/api/v1/tables/{gambler.table}/hint").json()["mistakes"]
    ended = gambler.play("stand")["view"]["last_round"]
    [decision] = client.get(f"/api/v1/rounds/{ended}/review").json()["decisions"]
    assert [each["move"] for each in mistakes] == ["hit", "stand"]
    assert mistakes[1]["cost"] == decision["cost"] > 2000


@pytest.mark.postgresql_too
@pytest.mark.parametrize("season", ["Winter", None])
def test_a_seasons_tournament_has_no_hint_and_no_room_has_a_count(stack, season):
    stack("5S 5H 6H 6D 6C TC")
    party = HouseParty(season=season).start()
    party.deal(dict.fromkeys(party.players, 100))
    [table] = party.tables()
    client = browser_of(Player.objects.get(pk=table.turn[0].player))
    hint = client.get(f"/api/v1/tables/{table.id}/hint")
    page = client.get(f"/tables/{table.id}", follow=True).text
    assert hint.status_code == (403 if season else 200)
    assert ('id="hint"' in page, "<kbd>A</kbd>" in page) == (not season, not season)
    assert 'id="count"' not in page
