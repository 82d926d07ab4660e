"""The log of who looked, and the actions on a player's account."""

import html
import re

import pytest
from django.test import Client

from casino.accounts.access import closing
from casino.accounts.models import Note
from casino.console.models import LogEntry, Look
from casino.tidying import tasks
from ledger import clock
from ledger.models import Player
from tables.models import Heartbeat
from tables.writing import heartbeat
from tests.casino.console.pages import address, rows, text

PASSWORD = "a quite new password"


def logged():
    return set(Look.objects.values_list("member__username", "what", "player_id", "subject"))


@pytest.mark.sqlite_only
def test_every_view_of_a_player_is_logged(console, ann, play):
    play(ann, "win")
    round = play(ann, "lose")
    play(ann, "push")
    wallet, table = f"wallet:{ann.id}", f"table:{ann.table}"
    for path, what, subject in [
        (address("player", ann.id), "page", ""),
        (address("adjust", ann.id), "page", ""),
        (address("player-statement", ann.id), "statement", ""),
        (address("rounds", player="ANN"), "rounds", ""),
        (address("rounds", table=ann.table), "table", ann.table),
        (address("round", round), "round", round),
        (address("table", ann.table), "table", ann.table),
        (address("events", stream=wallet), "events", wallet),
        (address("events", stream=table), "events", table),
        (f"/rounds/{round}", "replay", round),
        (f"/tables/{ann.table}/still", "table", ann.table),
    ]:
        Look.objects.all().delete()
        assert console.get(path).status_code == 200
        assert logged() == {("boss", what, ann.id, subject)}, path


@pytest.mark.sqlite_only
def test_pages_about_no_one_and_refused_pages_are_not_logged(console, console_client, member, ann):
    for path in ("index", "rounds", "players", "reports", "looks"):
        assert console.get(address(path)).status_code == 200
    assert console.get(address("table", "classic")).status_code == 200
    assert console_client(member()).get(address("player", ann.id)).status_code == 403
    assert console_client(member("Cashier")).get(address("export")).status_code == 403
    assert not logged()


def test_downloads_are_logged(console, ann):
    for path in (address("report-csv", "player"), address("statement-csv"), address("export")) * 2:
        assert b"".join(console.get(path).streaming_content)
    files = ["reports/player.csv", "statement.csv", "audits/ledger.jsonl"]
    assert logged() == {("boss", "download", None, file) for file in files}
    assert Look.objects.count() == 3


def test_an_auditor_filters_the_log(console, console_client, member, ann, boss):
    cashier = member("Cashier", name="carl")
    console_client(cashier).get(address("player", ann.id))
    console.get(address("player-statement", ann.id))
    console.get(address("player", cashier.pk))
    auditor = console_client(member("Auditor"))

    def found(**query):
        return [row.split(maxsplit=4)[4] for row in rows(auditor.get(address("looks", **query)))]

    assert found(member="carl") == ["carl Player’s page ann"]
    assert found(player="ann") == ["boss Statement ann", "carl Player’s page ann"]
    assert found(member="boss", what="page") == ["boss Player’s page carl"]
    assert found(until="2001-01-01") == []


def test_only_age_takes_a_look_out_of_the_log(console, ann, go_to, wait):
    go_to("01-01 12:10")
    for number in range(5):
        console.get(address("player-statement", ann.id, junk=str(number)))
    first = Look.objects.get()
    wait(3600, sweep=False)
    console.get(address("player-statement", ann.id))
    assert Look.objects.count() == 2

    heartbeat.beat()
    wait(400 * 86_400, sweep=False)
    tasks.tidy()  # The clock has just jumped, so it is not believed.
    assert Look.objects.count() == 2
    heartbeat.beat()
    Heartbeat.objects.update(up_since=clock.now() - 2 * clock.HOUR)
    tasks.tidy()
    assert Look.objects.get().pk > first.pk


def test_notes_are_shown_to_staff_and_erased_with_the_account(console, ann):
    version = ann.wallet_state.version
    console.post(address("note", ann.id), {"reason": "Rang <b>twice</b>.\r\nCall back."})
    assert "Rang <b>twice</b>. Call back. boss" in text(console.get(address("player", ann.id)))
    assert ann.wallet_state.version == version

    closing.close(ann.player)
    assert "is closed" in text(console.post(address("note", ann.id), {"reason": "Too late"}))
    assert not Note.objects.exists()


@pytest.fixture
def ann_account(ann):
    ann.player.is_guest = False
    ann.player.set_password("forgotten by now")
    ann.player.save()
    return ann.player


def link_in(response):
    return html.unescape(re.search(r'id="link">([^<]*)', response.text)[1])


@pytest.mark.sqlite_only
def test_a_reset_link_lets_a_locked_out_player_in_once(console, ann_account):
    player = Client()
    for _ in range(6):
        player.post("/login", {"username": "ann", "password": "wrong"})
    assert (
        address("reset-link", ann_account.pk) in console.get(address("player", ann_account.pk)).text
    )
    link = link_in(console.post(address("reset-link", ann_account.pk), {"reason": "Rang us"}))

    form = player.get(link).url
    player.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert player.post("/login", {"username": "ann", "password": PASSWORD}).status_code == 302
    assert "has been used" in Client().get(link, follow=True).text
    recorded = rows(console.get(address("significant", kind="accounts")))
    assert [row.split(maxsplit=4)[4] for row in recorded] == ["Reset link given ann Rang us boss"]
    assert "Rang us" in text(console.get(address("player", ann_account.pk)))


def test_a_double_click_makes_one_link_and_a_later_reload_shows_none(console, ann_account, wait):
    form = address("reset-link", ann_account.pk)
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', console.get(form).text)[1]
    sent = {"reason": "Rang us", "csrfmiddlewaretoken": token}
    link = link_in(console.post(form, sent))
    assert link_in(console.post(form, sent)) == link
    wait(120, sweep=False)
    reloaded = console.post(form, sent, follow=True)
    assert "already done" in reloaded.text
    assert link not in reloaded.text
    assert LogEntry.objects.filter(kind="reset_link_given").count() == 1


def test_the_link_names_the_address_that_players_use(console, ann_account, settings):
    form = address("reset-link", ann_account.pk)
    settings.LAN_ADDRESSES = ["192.168.1.7"]
    link = link_in(console.post(form, {"reason": "Rang"}, SERVER_PORT="8000"))
    assert link.startswith("http://192.168.1.7:8000/reset/")
    settings.LAN_ADDRESSES, settings.PUBLIC_URL = [], "https://casino.example.org"
    link = link_in(console.post(form, {"reason": "Rang"}))
    assert link.startswith("https://casino.example.org/reset/")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ({"is_staff": True}, "A member of staff gets no link"),
        ({"is_active": False}, "is closed"),
        ({"is_outside": True}, "An outside player has no password"),
    ],
)
def test_only_an_open_players_account_gets_a_link(console, ann_account, change, refusal):
    Player.objects.filter(pk=ann_account.pk).update(**change)
    form = address("reset-link", ann_account.pk)
    assert form not in console.get(address("player", ann_account.pk)).text
    assert refusal in text(console.post(form, {"reason": "Rang us"}))
    assert not LogEntry.objects.filter(kind="reset_link_given").exists()
