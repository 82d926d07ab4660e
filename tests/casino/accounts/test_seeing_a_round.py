"""What a round's page says of who can see it, and how a visitor gets to it."""

import re

import pytest
from django.test import Client

from ledger.models import Player
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of, words

pytestmark = [pytest.mark.sqlite_only, pytest.mark.django_db]


def test_a_visitor_is_offered_a_way_in_to_a_shared_tables_round(client):
    replay = f"/rounds/{Gambler('classic').play_round()}"
    players = Player.objects.count()
    offer = client.get(f"{replay}?key=revoked", follow=True)
    assert f'href="/login?next={replay}"' in offer.text
    assert Player.objects.count() == players
    page = client.post(offer.request["PATH_INFO"], follow=True)
    assert page.request["PATH_INFO"] == replay
    assert "Open to every player" in words(page)
    assert re.search(r"<span>Player \d+ bets", page.text)


@pytest.mark.parametrize("ending", ["", "/enter"])
def test_a_private_round_looks_like_one_that_does_not_exist(ending):
    ann = Gambler()
    real = ann.play_round()
    pages = [Client().get(f"/rounds/{each}{ending}") for each in (real, f"{ann.table}-9")]
    assert [page.status_code for page in pages] == [404, 404]
    assert words(pages[0]) == words(pages[1])
    assert "Open only to its player" in words(browser_of(ann.player).get(f"/rounds/{real}"))


def test_the_way_in_leads_to_the_step_that_was_linked(client):
    link = f"/rounds/{Gambler('classic').play_round()}?step=3"
    assert client.post(client.get(link).url).url == link
