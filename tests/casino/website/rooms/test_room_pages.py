"""Making, joining and hosting a room, through Django's test client."""

import html
import json
import re

import pytest
from django.test import Client

from ledger.models import Player
from tables import models
from tables.rooms import hosting, state
from tables.rooms.views import room_view
from tests.support.page_client import browser_of, downloaded, form_token, who, words
from tests.support.party import Party, keep_time

pytestmark = pytest.mark.sqlite_only

TERMS = {"game": "classic", "chips": "1,000", "rounds": "10"}


def link_in(page, name="invitation"):
    return html.unescape(re.search(rf'id="{name}" value="([^"]+)"', page.text)[1])


def browser(player):
    return browser_of(Player.objects.get(pk=player))


def invitation_to(party):
    return f"/rooms/{party.id}/join?invite={party.view()['invite']}"


@pytest.mark.parametrize(
    ("typed", "chips", "rounds"),
    [
        ({}, 100_000, 10),
        ({"chips": " 2 500 ", "rounds": " 7 "}, 250_000, 7),
        ({"endless": "yes", "rounds": "many"}, 100_000, None),
    ],
)
def test_a_visitor_with_no_account_makes_a_room(db, client, typed, chips, rounds):
    reply = client.post("/rooms/new", TERMS | typed)
    room = models.Room.objects.get()
    assert reply.url == f"/rooms/{room.id}"
    assert (room.host, room.chips, room.rounds) == (who(client), chips, rounds)
    assert reply.url in client.get("/lobby").text


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"chips": "0.50"}, "less than this game's minimum bet"),
        ({"chips": "lots"}, "Enter a number of chips"),
        ({"rounds": ""}, "This field is required"),
        ({"rounds": "1001"}, "less than or equal to 1000"),
        ({"game": "poker"}, "Select a valid choice"),
    ],
)
def test_a_refused_room_keeps_the_form_and_takes_no_name(db, client, typed, reason):
    page = client.post("/rooms/new", TERMS | {"username": "Maud"} | typed)
    assert reason in words(page)
    assert 'value="Maud"' in page.text
    assert not Player.objects.exists()


def test_a_double_click_makes_one_room(guest):
    fields = TERMS | form_token(guest.get("/rooms/new"))
    assert guest.post("/rooms/new", fields).url == guest.post("/rooms/new", fields).url
    assert models.Room.objects.count() == 1


def test_only_the_form_joins_and_a_taken_name_can_be_changed(alice, client):
    party = Party(1)
    link, players = invitation_to(party), Player.objects.count()
    assert "You are invited" in words(client.get(link))
    assert "That name is taken" in words(client.post(link, {"username": "alice"}))
    assert Player.objects.count() == players
    assert client.post(link, {"username": " Maud "}).url == f"/rooms/{party.id}"
    assert [row["name"] for row in party.view()["standings"]][1:] == ["Maud"]
    hosting.renew(party.id, party.host)
    assert client.get(link).url == f"/rooms/{party.id}"


def test_a_latecomer_goes_straight_to_a_table(db, client):
    party = Party(rounds=None).start()
    reply = client.post(invitation_to(party), {"username": "Maud"})
    assert reply.url == f"/tables/{party.view()['table']}"


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [
        (hosting.start, 409, "has started"),
        (hosting.close, 409, "has ended"),
        (hosting.renew, 404, "Ask the host for a new one"),
        (None, 409, "This room is full"),
    ],
)
def test_a_friend_who_cannot_join_is_told_why(db, client, change, status, reason):
    party = Party(2 if change else state.MOST_MEMBERS)
    link = invitation_to(party)
    if change:
        change(party.id, party.host)
    for page in (client.get(link), client.post(link, {"username": "Maud"})):
        assert (page.status_code, reason in words(page)) == (status, True)
    assert Player.objects.count() == len(party.players)


def test_a_break_keeps_out_its_player_and_a_newcomer_in_their_browser(hers):
    party = Party(1)
    link = invitation_to(party)
    hers.post("/account/break", {"days": 1, "confirm": "on"})
    pages = [hers.get(link)]
    hers.post("/logout")
    pages.append(hers.post(link, {"username": "Maud"}))
    assert [(page.status_code, "break until" in words(page)) for page in pages] == [(403, True)] * 2
    assert "Start a tournament" not in words(pages[0])
    assert len(party.view()["standings"]) == 1


@pytest.mark.parametrize(
    ("browsing_at", "shared"),
    [("localhost:8021", "192.168.1.9:8021"), ("10.0.0.4:8021", "10.0.0.4:8021")],
)
def test_links_on_a_lan_hold_an_address_that_phones_can_reach(db, settings, browsing_at, shared):
    settings.LAN_ADDRESSES = ["192.168.1.9", "10.0.0.4"]
    settings.ALLOWED_HOSTS = ["localhost", *settings.LAN_ADDRESSES]
    party = Party(1)
    page = browser(party.host).get(f"/rooms/{party.id}", headers={"host": browsing_at})
    assert link_in(page) == f"http://{shared}{invitation_to(party)}"
    assert link_in(page, "watching-link").startswith(f"http://{shared}/rooms/{party.id}/screen?")
    assert "--lan" not in page.text


def test_a_room_is_closed_to_all_but_members_and_watchers(guest):
    party = Party()
    address, view = f"/rooms/{party.id}", party.view()
    for visitor in (Client(), guest):
        for path in ("", "/rounds", "/do/close", "?watch=wrong", f"?watch={view['invite']}"):
            assert visitor.get(address + path).status_code == 404
        assert visitor.post(f"{address}/do/close?watch={view['watch']}").status_code == 404
        page = visitor.get(f"{address}?watch={view['watch']}")
        assert (page.status_code, "/do/" in page.text) == (200, False)
    assert view["watch"] not in browser(party.players[1]).get(address).text


@pytest.mark.parametrize("action", ["remove", "hand-over", "renew", "close"])
def test_what_cannot_be_undone_is_asked_first_and_only_of_the_host(db, action):
    party = Party(3)
    host, member = map(browser, party.players[:2])
    address, before = f"/rooms/{party.id}/do/{action}?player={party.players[2]}", party.view()
    assert "Cancel" in words(host.get(address))
    for send in (member.get, member.post):
        assert "Only the host can do that" in words(send(address, follow=True))
    assert party.view() == before
    host.post(address)
    assert party.view()["version"] > before["version"]


def test_a_removed_member_is_told_and_a_stale_tab_gets_a_reason(db):
    party = Party(3).start()
    host, address = browser(party.host), f"/rooms/{party.id}"
    host.post(f"{address}/do/remove?player={party.players[1]}")
    assert "removed you" in words(browser(party.players[1]).get(address))
    for chosen in (party.players[1], "", "nobody"):
        page = host.post(f"{address}/do/hand-over?player={chosen}", follow=True)
        assert "That player is not in this room" in words(page)


def test_a_past_room_is_in_the_history_with_its_replays_and_in_the_download(db, wait, stack):
    stack("TS 9H TD 8C 9D TC")
    party = Party(rounds=1).start()
    for _ in range(4):
        wait(30)
        keep_time()
    host, result = browser(party.host), party.standing(party.host)
    assert f'"/rooms/{party.id}"' not in host.get("/lobby").text
    for path in ("/history", "/history/rooms"):
        assert f"Place {result['place']}, with {result['chips'] // 100}" in words(host.get(path))
    [replay] = re.findall(r'href="(/rounds/[^"]+)"', host.get(f"/rooms/{party.id}/rounds").text)
    assert host.get(replay).status_code == 200
    [kept] = json.loads(downloaded(host.get("/account/data")))["rooms"]
    assert (kept["id"], kept["chips"], kept["host"]) == (party.id, result["chips"], True)

    rematch = host.post(f"/rooms/{party.id}/do/rematch").url.removeprefix("/rooms/")
    assert [row["player"] for row in room_view(rematch, None)["standings"]] == party.players


@pytest.mark.parametrize(
    ("wanted", "given"), [("/rooms/abc", "/rooms/abc"), ("//example.org", "/account")]
)
def test_choosing_a_name_leads_back_only_to_this_site(guest, wanted, given):
    assert guest.post(f"/account/name?next={wanted}", {"username": "Maud"}).url == given


def test_the_host_is_told_what_a_fresh_stack_gave(db, stack):
    party = Party(rounds=None).start()
    ann, bob = party.players
    host = browser(ann)

    def restack():
        return words(host.post(f"/rooms/{party.id}/do/restack?player={bob}", follow=True))

    assert "already has a full stack, and gets nothing." in restack()
    stack("TS TH 9D TD 7C 9C")
    party.play_round({ann: 500, bob: 1000})
    assert "gets a fresh stack." in restack()
    stack("TS TH 9D TD 7C 9C")
    party.play_round({ann: 500, bob: 1000})
    stack("TS TH 9D TD 7C 9C")
    party.deal({ann: 500, bob: 1000})
    assert "after this round, or nothing if" in restack()


def test_a_link_that_no_phone_can_open_comes_with_both_ways_to_start_the_site(db):
    party = Party(1)
    page = browser_of(Player.objects.get(pk=party.host)).get(f"/rooms/{party.id}")
    assert "<code>make run ARGS=--lan</code> or <code>casino serve --lan</code>" in page.text
