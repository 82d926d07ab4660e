import re

import pytest
from django.test import Client

from tests.support.gambler import Gambler
from tests.support.page_client import WIN, browser_of, gambler_in

pytestmark = pytest.mark.sqlite_only


def ways_back(client, path="/fairness", **headers):
    page = client.get(path, headers=headers).text
    links = re.search(r'id="open-hands".*?</nav>', page, re.DOTALL)
    return dict(re.findall(r'href="/tables/([\w-]+)">([^<]+)', links[0])) if links else {}


def test_every_page_but_the_tables_own_links_back_to_an_open_hand(alice, hers, stack):
    stack(WIN)
    ended = alice.play_round()
    assert ways_back(hers) == {}
    alice.deal()
    back = {alice.table: "Back to your hand: Classic, private"}
    for path in ("/", "/lobby", "/history", "/account", "/no", f"/rounds/{ended}", "/tables/vegas"):
        assert ways_back(hers, path) == back, path
    assert ways_back(hers, f"/tables/{alice.table}") == {}
    assert "Reprendre votre main" in ways_back(hers, accept_language="fr")[alice.table]
    alice.play("stand")
    assert ways_back(hers) == {}


def test_each_table_has_its_link_for_as_long_as_the_player_has_chips_on_it(alice, hers, stack):
    stack(WIN)
    private = gambler_in(hers, "vegas")
    private.deal()
    alice.table = "classic"
    alice.bet()
    hand = {private.table: "Back to your hand: Vegas, private"}
    assert ways_back(hers) == hand | {"classic": "Back to your bet: Classic"}
    Gambler("classic").bet(first_spot=2)
    alice.play("bet", bets={})
    assert ways_back(hers) == hand


def test_an_open_page_is_sent_its_header_only_if_it_may_have_changed_and_is_its_players(
    alice, hers
):
    version = re.search(r'data-version="(\d+)"', hers.get("/fairness").text)[1]
    asked = f"/header?player={alice.id}&since={version}"
    assert hers.get(asked).status_code == 204
    alice.bet()
    assert ways_back(hers, asked) == {alice.table: "Back to your bet: Classic, private"}
    assert ways_back(hers, f"{asked}&path=/tables/{alice.table}") == {}
    for other in (Client(), browser_of(Gambler().player)):
        assert other.get(asked).status_code == 204
