"""Staff rename a player, free a name, close an account and bring a guest back."""

import pytest
from django.test import Client

from casino.accounts.access import names
from casino.accounts.models import WithdrawnName
from casino.console.models import LogEntry
from casino.integration import keys, players
from ledger import clock
from ledger.models import Event, Player
from tables.rooms import hosting
from tables.writing import protection
from tests.casino.console.pages import address, filled, rows, send, text
from tests.casino.console.test_looks import link_in
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of, form_token, sign_in, sign_up, who, words
from tests.support.party import Party


def name_of(player):
    return Player.objects.get(pk=player.pk).username


def logged(console, kind="accounts"):
    return [
        row.split(maxsplit=4)[4] for row in rows(console.get(address("significant", kind=kind)))
    ]


@pytest.mark.sqlite_only
def test_a_rude_name_leaves_every_page_and_no_event_changes(console, play):
    rude = Gambler("classic", name="Rudolph")
    round, party = play(rude, "win"), Party()
    hosting.join(party.id, rude.id, party.view()["invite"])
    paths = [
        f"/rounds/{round}",
        "/tables/classic",
        f"/rooms/{party.id}",
        f"/rooms/{party.id}/screen",
    ]
    host = Player.objects.get(pk=party.host)
    names.give(host, "Host")
    reader = browser_of(host)
    assert all("Rudolph" in reader.get(path).text for path in paths)
    events = list(Event.objects.values_list("stream", "version", "payload"))

    send(console, address("rename", rude.id), username=" Civil ", reason="Rude")
    pages = [reader.get(path).text for path in paths]
    assert all("Civil" in page and "Rudolph" not in page for page in pages)
    assert list(Event.objects.values_list("stream", "version", "payload")) == events
    assert logged(console) == ["Player renamed Civil Rude boss"]


def test_a_withdrawn_name_is_free_for_all_but_its_last_holder(console, ann):
    ann.player.set_password("an account's own")
    ann.player.save()
    send(console, address("free-name", ann.id), reason="Asked for")
    assert "staff took that name away" in words(
        browser_of(ann.player).post("/account/name", {"username": "ANN"})
    )
    assert sign_up(Client(), "ann").status_code == 302
    assert "no name to free" in text(send(console, address("free-name", ann.id), reason="Again"))
    offer = send(console, address("rename", ann.id), username="ann", reason="Back")
    assert "“ann 2” in its place" in text(offer)
    send(console, address("close-account", ann.id), reason="Left")
    assert not WithdrawnName.objects.exists()


def test_staff_can_give_a_withdrawn_name_back(console, ann):
    for name in ("Anna", "ann"):
        send(console, address("rename", ann.id), username=name, reason="A slip")
    assert sign_up(browser_of(ann.player), "ann").status_code == 302


@pytest.mark.sqlite_only
def test_an_account_whose_name_is_freed_stays_usable_and_chooses_another(console):
    sign_up(bobs := Client(), "Bob")
    bob = who(bobs)
    done = send(console, address("free-name", bob.pk), reason="Rude")
    assert f"They now sign in as {name_of(bob)}," in console.get(done.url).text
    assert f"You sign in as {name_of(bob)}" in words(bobs.get("/account"))
    link = link_in(send(console, address("reset-link", bob.pk), reason="Locked out"))
    assert f"You sign in as {name_of(bob)}" in words(Client().get(link, follow=True))
    for name in ("Robert", "Only once"):
        bobs.post("/account/name", {"username": name})
    sign_in(other := Client(), "Robert")
    assert who(other) == bob


@pytest.mark.parametrize("fit", [False, True])
def test_a_product_that_sends_the_name_again_does_not_undo_staff(console, fit):
    key = keys.find(keys.make("shop", ["players"])).pk
    player = players.put("u1", "Rude", key, fit=fit)
    send(console, address("rename", player.pk), username="Civil", reason="Rude")
    assert players.put("u1", "Rude", key, fit=fit).username == "Civil"
    assert players.put("u1", "Kind", key, fit=fit).username == "Kind"


@pytest.mark.sqlite_only
@pytest.mark.parametrize("action", ["rename", "free-name", "close-account"])
def test_a_stale_tab_does_nothing_and_a_double_click_acts_once(console, ann, action):
    path, typed = address(action, ann.id), {"username": "Civil", "reason": "Rude"}
    stale = filled(console.get(path))
    names.give(ann.player, "Sorry")
    assert "after you opened the form" in text(console.post(path, stale | typed))
    assert (name_of(ann.player), LogEntry.objects.count()) == ("Sorry", 0)
    assert not Event.objects.filter(type="account_closed").exists()

    page = console.get(path)
    sent = filled(page) | form_token(page) | typed
    assert [console.post(path, sent).status_code for _ in range(2)] == [302, 302]
    assert name_of(ann.player) != "Sorry"
    assert LogEntry.objects.count() == 1


@pytest.mark.sqlite_only
@pytest.mark.parametrize("action", ["rename", "free-name", "close-account"])
def test_staff_and_keys_are_out_of_reach(console, boss, member, action):
    for account in (boss, member(), keys.find(keys.make("shop", ["players"])).account):
        refused = send(console, address(action, account.pk), username="New", reason="Why not")
        assert "is managed under" in text(refused)
        assert name_of(account) == account.username


@pytest.mark.sqlite_only
def test_closing_waits_for_the_hand_and_is_listed_once_with_its_reason(console, ann, stack):
    stack("TS 9H TD 8C")
    hers, path = browser_of(ann.player), address("close-account", ann.id)
    ann.deal()
    protection.set_suspended(ann.id, True, None, "Cheating")
    assert "chips on a table" in text(send(console, path, reason="Barred"))
    ann.play("stand")
    send(console, path, reason="Barred")
    assert (who(hers).pk, ann.wallet_state.balance) == (None, 101_000)
    [row] = [row for row in logged(console, "") if "closed" in row and "Barred" in row]
    assert row.startswith("Account closed")
    assert row.endswith("Barred boss")
    again = send(console, address("rename", ann.id), username="Ghost", reason="Late")
    assert "is closed" in text(again)


def test_closing_never_frees_an_outside_player_from_a_break(console):
    player = players.make("u1")
    protection.take_break(player.pk, clock.DAY)
    refused = send(console, address("close-account", player.pk), reason="Asked")
    assert "without this break" in text(refused)
    assert players.find("u1") == player


@pytest.mark.sqlite_only
def test_staff_bring_a_guest_back_in_another_browser(console, guest):
    player = who(guest)
    assert "Give a link to their chips" in text(console.get(address("player", player.pk)))
    link = link_in(send(console, address("reset-link", player.pk), reason="Lost phone"))
    (phone := Client()).post(link)
    assert (who(phone), who(guest).pk) == (player, None)
    assert logged(console) == [f"Guest’s link given {player} Lost phone boss"]
