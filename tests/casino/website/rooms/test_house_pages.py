"""The house's tournaments as players and its television see them."""

import html
import re

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.test import RequestFactory

from casino.website.rooms.coming import MOST_IN_THE_LOBBY
from casino.website.rooms.television import link_for
from ledger import clock
from ledger.models import Player
from tables.rooms import hosting, house
from tables.rooms.views import room_view
from tests.support.page_client import browser_of, who, words
from tests.support.party import HouseParty, keep_time


def browser(player):
    return browser_of(Player.objects.get(pk=player))


def showing(client, address="/screen"):
    return client.get(address).context["data"]["showing"]


@pytest.mark.sqlite_only
def test_the_lobby_leads_into_a_listed_tournament_and_hides_the_others(guest):
    listed, hidden = HouseParty(), HouseParty(listed=False)
    page = guest.get("/lobby")
    assert hidden.id not in page.text
    [link] = re.findall(r'id="coming-\w+" href="([^"]+)"', page.text)
    assert guest.post(html.unescape(link), {"username": "Maud"}).url == f"/rooms/{listed.id}"
    assert guest.get("/lobby").text.count(f'href="/rooms/{listed.id}"') == 1
    assert hidden.id in browser(hidden.players[0]).get("/lobby").text
    house.order(listed.id, "remove", None, "Rude", who(guest).pk)
    assert listed.id not in guest.get("/lobby").text


def test_a_player_on_a_break_is_not_invited(hers):
    party = HouseParty()
    assert party.invite() in hers.get("/lobby").text
    hers.post("/account/break", {"days": 1, "confirm": "on"})
    for path in ("/lobby", "/screen"):
        assert party.id not in hers.get(path).text


def test_a_closed_site_invites_no_stranger(db, client):
    party = HouseParty()
    call_command("site", "joining=invitation")
    for path in ("/lobby", "/screen"):
        assert party.id not in client.get(path).text


def test_the_calendar_file_keeps_a_title_as_text(db, client):
    starts_at = clock.now() + clock.HOUR
    room = house.make("<b>A;B,C\\" + "é" * 45, "classic", 10_000, 3, starts_at)
    query = f"?invite={room_view(room, None, watching=True)['invite']}"
    invitation = client.get(f"/rooms/{room}/join{query}").text
    assert ("<b>A" in invitation, f"/calendar.ics{query}" in invitation) == (False, True)
    file = client.get(f"/rooms/{room}/calendar.ics{query}")
    assert max(len(line) for line in file.content.split(b"\r\n")) <= 75
    lines = file.text.replace("\r\n ", "").split("\r\n")
    assert r"SUMMARY:<b>A\;B\,C\\" + "é" * 45 in lines
    assert f"DTSTART:{re.sub('[-:]', '', clock.iso(starts_at)[:19])}Z" in lines
    assert f"URL:http://testserver/rooms/{room}/join{query}" in lines
    assert client.get(f"/rooms/{room}/calendar.ics").status_code == 404


def test_every_page_says_why_a_tournament_was_not_played(guest, wait):
    party = HouseParty(1)
    member, link = browser(party.players[0]), f"/rooms/{party.id}/join?invite={party.invite()}"
    wait(61)
    keep_time()
    pages = [member.get(f"/rooms/{party.id}"), *map(guest.get, ("/lobby", "/screen", link))]
    assert ["too few players came" in words(page) for page in pages] == [True] * 4
    assert "Final standings" not in words(pages[0])
    wait(24 * 3600)
    assert "Friday night" not in words(guest.get("/lobby"))


def test_a_weeks_podium_leads_to_the_next_week(db, wait):
    party = HouseParty(1, weekly=True, name="friday")
    wait(61)
    keep_time()
    member = browser(party.players[0])
    link = member.get(f"/rooms/{party.id}").context["next_week"]
    assert member.post(link, {"username": "Maud"}).url == f"/rooms/{house.named('friday')}"


def test_the_header_tells_a_member_of_the_start_except_in_the_room(db):
    party = HouseParty()
    member = browser(party.players[0])
    version = re.search(r'data-version="([^"]+)"', member.get("/fairness").text)[1]
    asked = f"/header?player={party.players[0]}&since={version}"
    assert member.get(asked).status_code == 204
    table = f"/tables/{party.start().view()['table']}"
    assert f'role="alert"><a href="{table}"' in member.get(asked).text
    assert "It has started" not in words(member.get(table))
    hosting.leave(party.id, party.players[0])
    assert "It has started" not in words(member.get(asked))


def test_the_television_goes_from_one_tournament_to_the_next(db, client, wait):
    assert "No tournament is announced" in words(client.get("/screen"))
    later, first, called_off = HouseParty(seconds=7200), HouseParty(), HouseParty(seconds=30)
    hosting.close_as_operator(called_off.id, None, "A mistake")
    assert showing(client) == first.start().id
    hosting.close_as_operator(first.id, None, "Closing time")
    keep_time()
    assert client.get(f"/screen?showing={first.id}").status_code == 204
    wait(16 * 60)
    assert showing(client, f"/screen?showing={first.id}") == later.id


def test_only_the_staffs_television_link_shows_a_link_only_tournament(db, client):
    party, manager = HouseParty(listed=False), Player.objects.create_user("pit", is_staff=True)
    link = link_for(RequestFactory().get("/"), manager)
    assert (showing(client), client.get(link).status_code) == ("", 404)
    manager.groups.add(Group.objects.get(name="Floor manager"))
    assert showing(client, link) == party.id
    for wrong in ("", "\0", f"{manager.pk}-", "9" * 30):
        assert client.get("/screen", {"key": wrong}).status_code == 404
    manager.set_password("another password")
    manager.save()
    assert client.get(link).status_code == 404


@pytest.mark.slow
def test_no_number_of_other_tournaments_hides_the_televisions_own(db, client):
    for _ in range(50):
        hosting.close_as_operator(HouseParty(0).id, None, "A mistake")
    party = HouseParty(seconds=7200)
    assert showing(client) == party.id


@pytest.mark.sqlite_only
def test_tournaments_that_were_not_played_leave_the_lobby_room_for_the_next(guest, wait):
    for _ in range(MOST_IN_THE_LOBBY):
        HouseParty(0)
    coming = HouseParty(0, seconds=7200)
    wait(61)
    keep_time()
    assert f"coming-{coming.id}" in guest.get("/lobby").text
