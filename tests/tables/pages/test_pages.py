"""Who may open which page, and what the server puts in it."""

import json
import re
from datetime import UTC, datetime

import pytest
from django.test import Client

from tables.blackjack.cards import CARDS
from tables.writing import operating
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_only]


def data_in(response):
    assert response.status_code == 200
    return json.loads(re.search(r'id="page-data"[^>]*>(.*?)</script>', response.text, re.S)[1])


@pytest.fixture
def shared(db):
    return operating.open_table("salon", "classic", None, "test")


def test_a_stranger_is_asked_for_a_name_at_a_shared_table_and_to_sign_in_at_any_other(shared):
    assert Client().get("/tables/Salon").url == "/tables/salon/join"
    for table in (Gambler().table, "nowhere"):
        assert Client().get(f"/tables/{table}").url == f"/login?next=/tables/{table}"


def test_a_private_table_and_its_rounds_are_closed_to_other_players_and_strangers(db):
    ann, bob = Gambler(), Gambler()
    round = ann.play_round()
    assert browser_of(bob.player).get(f"/tables/{ann.table}").status_code == 404
    for client in (browser_of(bob.player), Client()):
        for path in ("", "/ending", "/coach", "?key=guess", "?embed=1"):
            assert client.get(f"/rounds/{round}{path}").status_code == 404
        assert client.post(f"/rounds/{round}/share").status_code == 404


def test_a_share_link_opens_one_round_and_shows_no_balance(db):
    ann = Gambler()
    first, second = ann.play_round(), ann.play_round()
    link = browser_of(ann.player).post(f"/rounds/{second}/share").json()["url"]
    page = Client().get(link)
    assert data_in(page)["earlier_record"] is None
    assert Client().get(data_in(page)["record"]).status_code == 200
    assert "Balance before" not in page.text
    assert Client().get(link.replace(second, first)).status_code == 404
    assert Client().get(link.replace("?", "/coach?")).status_code == 404


@pytest.mark.parametrize("address", ["/rounds/{}/share/revoke", "/account/links/{}/revoke"])
def test_any_player_of_a_round_and_no_one_else_revokes_its_link(stack, shared, address):
    stack("TS TC 9H TD TH 8C")
    ann, bob, other = Gambler(), Gambler(), browser_of(Gambler().player)
    ann.table = bob.table = shared
    ann.bet()
    bob.bet(first_spot=2)
    for play in ("deal", "stand"):
        ann.play(play)
        bob.play(play)
    round, maker, revoker = f"{shared}-1", browser_of(ann.player), browser_of(bob.player)
    link, address = maker.post(f"/rounds/{round}/share").json()["url"], address.format(round)
    assert link in revoker.get(f"/rounds/{round}").text
    assert link not in other.get(f"/rounds/{round}").text
    listed = [f"/links/{round}/" in each.get("/account").text for each in (maker, revoker, other)]
    assert listed == [True, True, False]
    assert other.post(address).status_code == 404
    revoker.get(address)
    assert Client().get(link).status_code == 200

    assert [revoker.post(address).status_code < 400 for _ in range(2)] == [True, True]
    assert f"/links/{round}/" not in maker.get("/account").text
    assert maker.post(f"/rounds/{round}/share").json()["url"] != link
    assert Client().get(link).url == f"/rounds/{round}/enter"
    assert Client().get(link.replace("/rounds/", "/api/v1/rounds/")).status_code == 404


@pytest.mark.parametrize("is_shared", [True, False])
def test_revoking_says_who_can_still_open_the_round(stack, shared, is_shared):
    stack("TS 9H TD 8C")
    ann = Gambler(shared if is_shared else None)
    round, hers = ann.play_round(), browser_of(ann.player)
    assert (browser_of(Gambler().player).get(f"/rounds/{round}").status_code == 200) == is_shared
    replay = hers.get(f"/rounds/{round}")
    account = hers.post(f"/account/links/{round}/revoke", follow=True)
    for page in (replay, account):
        assert ("any player can still open" in page.text) == is_shared


def test_a_round_has_no_replay_until_it_ends_and_no_page_holds_its_hole_card(stack, console_client):
    stack("TS 9H 6D QC")
    ann = Gambler()
    ann.deal()
    assert browser_of(ann.player).get(f"/rounds/{ann.table}-1").status_code == 404
    table = data_in(browser_of(ann.player).get(f"/tables/{ann.table}"))
    still = data_in(console_client().get(f"/tables/{ann.table}/still"))
    assert table["view"]["dealer"] == still["frame"]["dealer"] == ["9H"]
    assert [card for card, _ in table["count"].pop("tags")] == list(CARDS)  # Every card has a tag.
    assert '"QC"' not in json.dumps([table, still])


def test_the_replay_gives_the_balance_around_the_round_and_the_players_neighbouring_rounds(
    stack, shared
):
    stack("TS 9H TD 8C")
    ann = Gambler()
    first = ann.play_round(1000)
    private, ann.table = ann.table, shared
    ann.bet(700)
    second = ann.play_round(2500)
    ann.table = private
    third = ann.play_round(100)
    context = browser_of(ann.player).get(f"/rounds/{second}").context
    assert (context["balances"], context["net"]) == ((101_000, 103_500), 2500)
    assert (context["previous"], context["following"]) == (first, third)


def test_the_replay_names_the_time_and_the_game_as_the_history_does(settings, time_machine):
    settings.TIME_ZONE = "Asia/Tokyo"
    time_machine.move_to(datetime(2100, 3, 4, 12, tzinfo=UTC).timestamp(), tick=False)
    ann = Gambler()
    page = browser_of(ann.player).get(
        f"/rounds/{ann.play_round()}", headers={"Accept-Language": "fr"}
    )
    assert "2100, 21:00:00 JST</time> · Classique" in page.text
    assert page.text.count(">21:00:00</time>") == len(data_in(page)["steps"])


def test_a_voided_round_replays_and_leaves_the_balance_as_it_was(stack, db):
    stack("TS 9H 6D 8C")
    ann = Gambler()
    ann.deal()
    operating.void_round(ann.table, 1, None, "test")
    page = browser_of(ann.player).get(f"/rounds/{ann.table}-1")
    assert (page.context["balances"], page.context["net"]) == ((100_000, 100_000), 0)
    assert data_in(page)["steps"][-1]["frame"]["ending"] == "voided"


@pytest.mark.postgresql_too
def test_the_still_is_for_operators_and_shows_any_version(console_client):
    ann = Gambler()
    version = ann.bet(500)["view"]["version"]
    ann.play_round()
    path = f"/tables/{ann.table}/still"
    assert browser_of(ann.player).get(path).status_code == Client().get(path).status_code == 404
    operator = console_client()
    frames = [data_in(operator.get(path, {"version": v}))["frame"] for v in (1, version)]
    assert [[spot["bet"] for spot in frame["spots"]] for frame in frames] == [[], [500]]
    for bad in ("0", "-1", "soon", "9" * 5000, "²", "9999"):
        refused = operator.get(path, {"version": bad})
        assert (refused.status_code, refused.text[:16]) == (400, "The version must")


def test_only_the_still_and_the_replay_may_be_framed_and_only_by_the_site(console_client):
    ann = Gambler()
    round, operator = ann.play_round(), console_client()
    for path in (f"/rounds/{round}?embed=1", f"/tables/{ann.table}/still"):
        page = operator.get(path)
        assert "frame-ancestors 'self'" in page["Content-Security-Policy"]
        assert page["X-Frame-Options"] == "SAMEORIGIN"
        assert "site-header" not in page.text
    table = browser_of(ann.player).get(f"/tables/{ann.table}")
    assert "frame-ancestors 'none'" in table["Content-Security-Policy"]


def test_a_hostile_name_stays_text(shared):
    hostile = Gambler(shared, name="</script><img src=x>")
    round = hostile.play_round()
    for path in ("/tables/salon", f"/rounds/{round}"):
        page = browser_of(Gambler().player).get(path)
        assert "<img src=x>" not in page.text
        assert "</script><img src=x>" in json.dumps(data_in(page))
