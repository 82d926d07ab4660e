"""What a member or a television is told when a room has moved on without them."""

import pytest

from ledger.models import Player
from tables.rooms import hosting
from tests.support.page_client import browser_of, words
from tests.support.party import Party, keep_time

pytestmark = pytest.mark.sqlite_only


def browser(player):
    return browser_of(Player.objects.get(pk=player))


def test_a_removed_member_is_told_so_at_every_address_and_a_stranger_nothing(guest):
    party = Party(3).start()
    removed, table = party.players[1], f"/tables/{party.view()['table']}"
    hosting.remove(party.id, party.host, removed)
    for path in (table, *[f"/rooms/{party.id}/{end}" for end in ("screen", "rounds", "do/leave")]):
        assert "removed you" in words(browser(removed).get(path)), path
    hidden, missing = guest.get(table), guest.get("/tables/room-0123456789-1")
    assert (hidden.status_code, words(hidden)) == (404, words(missing))


def test_a_television_whose_link_was_renewed_says_so(db, client):
    party = Party()
    old = party.view()["watch"]
    hosting.renew(party.id, party.host)
    for room in (party.id, "0123456789"):
        page = client.get(f"/rooms/{room}/screen?watch={old}")
        assert (page.status_code, "This link no longer works" in words(page)) == (404, True)


@pytest.mark.parametrize(
    ("rounds", "started", "warning"),
    [
        (3, True, "You give up your chips"),
        (None, True, "You keep your chips"),
        (3, False, "come back before the start"),
    ],
)
def test_whoever_leaves_is_told_what_becomes_of_their_chips(db, rounds, started, warning):
    party = Party(rounds=rounds)
    if started:
        party.start()
    assert warning in words(browser(party.players[1]).get(f"/rooms/{party.id}/do/leave"))


def test_the_old_table_leads_to_a_rematch_for_as_long_as_that_is_open(db):
    party = Party().start()
    member, table = browser(party.players[1]), f"/tables/{party.view()['table']}"
    hosting.close(party.id, party.host)
    keep_time()
    old, party.id = party.id, hosting.rematch(party.id, party.host)
    assert member.get(table).url == f"/rooms/{party.id}"
    assert f'href="/rooms/{old}"' in member.get(f"/rooms/{party.id}").text
    party.start()
    assert member.get(table).url == f"/tables/{party.view()['table']}"
    hosting.close(party.id, party.host)
    keep_time()
    assert member.get(table).url == f"/rooms/{old}"
