"""The form's minimum bet, and trying again after an answer was lost."""

from copy import deepcopy

import pytest
from django.test import Client

from ledger.models import Player
from tables import models
from tables.rooms.stream import read_room
from tests.support.page_client import form_token, who
from tests.support.party import Party
from tests.support.statements import statements

TERMS = {"game": "classic", "chips": "1,000", "rounds": "10"}


def send(client, path, fields):
    return client.post(path, fields | form_token(client.get(path)))


def lose_the_answer(client, path, fields):
    """Returns the form as it was sent, and a browser that got the answer."""
    form = fields | form_token(client.get(path))
    lucky = Client()
    lucky.cookies = deepcopy(client.cookies)
    assert lucky.post(path, form).status_code == 302
    return form, lucky


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("typed", "cents"),
    [({}, 5000), ({"chips": "10"}, 100), ({"chips": "99,999"}, 50_000), ({"min_bet": " 7 "}, 700)],
)
def test_the_minimum_bet_is_a_twentieth_of_the_stack_unless_typed(db, client, typed, cents):
    client.post("/rooms/new", TERMS | typed)
    assert read_room(models.Room.objects.get().id).min_bet == cents


@pytest.mark.parametrize("reloads", [True, False])
def test_joining_again_after_a_lost_answer_gives_the_same_member(db, client, wait, reloads):
    party = Party(1)
    link = f"/rooms/{party.id}/join?invite={party.view()['invite']}"
    form, _ = lose_the_answer(client, link, {"username": "Maud"})
    wait(120)
    reply = client.get(link) if reloads else client.post(link, form)
    assert reply.status_code == 302
    assert read_room(party.id).present == [party.host, who(client).pk]
    assert who(client).username == "Maud"


@pytest.mark.sqlite_only
@pytest.mark.parametrize("why", ["answer arrived", "signed out", "too late"])
def test_an_old_cookie_does_not_lead_to_the_guest_for_ever(db, client, wait, why):
    _, lucky = lose_the_answer(client, "/rooms/new", TERMS)
    if why == "answer arrived":
        lucky.get(f"/rooms/{models.Room.objects.get().id}")
    elif why == "signed out":
        lucky.logout()
    else:
        wait(3601)
    client.get("/rooms/new")
    assert "_auth_user_id" not in client.session


@pytest.mark.sqlite_only
def test_an_old_cookie_gives_no_seat_without_the_invitation(db, client):
    party = Party(1)
    lose_the_answer(client, f"/rooms/{party.id}/join?invite={party.invite()}", {"username": "Maud"})
    for path in ("/signup", "/play", f"/rooms/{party.id}/join"):
        client.get(path)
        assert "_auth_user_id" not in client.session


@pytest.mark.sqlite_only
def test_a_guest_may_be_recovered_again_but_is_never_in_two_browsers(db, client):
    form, first = lose_the_answer(client, "/rooms/new", TERMS)
    second = Client()
    second.cookies = deepcopy(client.cookies)
    second.get("/rooms/new")
    client.post("/rooms/new", form)
    assert [who(each).is_authenticated for each in (first, second, client)] == [False, False, True]
    assert who(client) == models.Room.objects.get().host


@pytest.mark.parametrize("more", [{}, {"against_bots": ""}])
@pytest.mark.parametrize("reloads", [True, False])
def test_making_a_room_again_after_a_lost_answer_gives_the_same_room(
    db, client, wait, reloads, more
):
    fields = TERMS | {"username": "Maud"} | more
    form, _ = lose_the_answer(client, "/rooms/new", fields)
    wait(120)
    reply = send(client, "/rooms/new", fields) if reloads else client.post("/rooms/new", form)
    room = models.Room.objects.get()
    assert room.id in reply.url
    assert room.host == who(client) == Player.objects.get(username="Maud")
    # This answer arrived, so the same terms now make another room.
    send(client, "/rooms/new", fields)
    assert models.Room.objects.count() == 2


@pytest.mark.sqlite_only
def test_a_newcomer_reaches_a_table_in_few_queries(db, client):
    """A whole party does this at once."""
    party = Party(1)
    invitation = f"/rooms/{party.id}/join?invite={party.invite()}"
    with statements() as invited:
        form = form_token(client.get(invitation))
    with statements() as joining:
        assert client.post(invitation, form | {"username": "Maud"}).status_code == 302
    with statements() as waiting:
        assert client.get(f"/rooms/{party.id}").status_code == 200
    table = party.start().tables()[0].id
    with statements() as seated:
        assert client.get(f"/tables/{table}").status_code == 200
    assert [len(each) for each in (invited, joining, waiting, seated)] == [5, 62, 13, 12]
