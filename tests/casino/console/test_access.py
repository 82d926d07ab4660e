"""Every address of the console, tried by everyone."""

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command

from casino.accounts.models import Note
from casino.console import inviting
from casino.console.models import AdjustmentRequest, LogEntry
from casino.integration import keys
from casino.proof import runs
from casino.proof.checkpoints.signing import sign_checkpoint
from casino.proof.models import AuditRun
from ledger.models import Event, Player
from tables.models import Season
from tests.casino.console.pages import add_deliveries, address, text
from tests.support.console_tour import routes
from tests.support.party import Party

pytestmark = pytest.mark.sqlite_only

OPEN_TO_ALL = {"login", "second-factor"}
OWN = {"logout", "password_change", "jsi18n"}
READING = {
    "index", "search", "rounds", "round", "players", "player", "player-statement", "tables",
    "table", "shoes", "games", "game", "reports", "report", "report-csv", "statement",
    "statement-csv", "returns", "significant", "approvals", "approval", "rooms", "room",
    "seasons", "season",
}  # fmt: skip
WEBHOOKS = {"webhooks", "webhook", "deliveries", "delivery"}
ALLOWED = {
    None: set(),
    "Auditor": READING
    | {"events", "audits", "audit", "start-audit", "export", "checkpoints", "public-key"}
    | {"evidence", "latest-checkpoint", "staff", "member", "looks", "keys", "key"}
    | {"invitations", "invitation"}
    | WEBHOOKS,
    "Floor manager": READING
    | {"pause-casino", "resume-casino", "void", "limits", "suspend", "reinstate", "open-table"}
    | {"acknowledge", "note", "reset-link", "rename", "free-name", "close-account"}
    | {"table-game", "pause-table", "resume-table", "create-game", "change-game"}
    | {"close-table", "reopen-table", "close-room", "retire-game", "reinstate-game"}
    | {"invitations", "invitation", "make-invitation", "withdraw-invitation"}
    | {"make-tournament", "start-room", "pause-room", "resume-room", "remove-member"}
    | {"renew-links", "stop-repeating"}
    | {*WEBHOOKS, "resend", "resend-all", "end-season"},
    "Cashier": READING | {"note", "adjust", "approve", "refuse"},
}
# Enough for every action's form to be valid.
FILLED = {
    "reason": "Because", "amount": "5", "seen": 0, "daily_stake": "5", "game": "vegas",
    "table": "new", "name": "new", "roles": "Administrator", "active": "on",
    "uses": "1", "days": "7",
}  # fmt: skip


@pytest.fixture
def everywhere(ann, play, member):
    """An address for each pattern, so a new page fails here until its readers are named above."""
    ended, other = play(ann, "win"), member().pk
    sign_checkpoint()
    run = runs.register(AuditRun.Origin.CONSOLE, None)
    request = AdjustmentRequest.objects.create(at=0, actor_id=other, player=ann.player, amount=1)
    [delivery] = add_deliveries(1)
    by_section = {
        "webhooks": delivery.webhook_id, "deliveries": delivery.pk,
        "approvals": request.pk, "api-keys": keys.find(keys.make("shop", ["players"])).pk,
        "rounds": ended, "players": ann.id, "tables": "classic", "games": "classic",
        "reports": "player", "audits": run.pk, "staff": other, "rooms": Party().id,
        "invitations": inviting.make(1, 7, None, "Why").pk,
        "seasons": Season.objects.create(name="Winter league", key="winter league").pk,
    }  # fmt: skip
    found = {}
    for name, route in routes().items():
        arguments = [by_section[route.split("/")[0]]] if "<" in route else []
        found[name] = address(name, *arguments)
    found["void"] = address("void", "classic-1")
    return found


def books():
    return [model.objects.count() for model in (Event, Player, LogEntry, AuditRun, Note)]


@pytest.mark.parametrize("who", ["stranger", "player", "player with a console session"])
def test_no_page_opens_to_anyone_but_staff(who, client, console_client, everywhere, ann):
    if who == "player":
        client.force_login(ann.player, "django.contrib.auth.backends.ModelBackend")
    elif who != "stranger":
        client = console_client(ann.player)
    before = books()
    for name, path in everywhere.items():
        for response in (client.get(path), client.post(path, FILLED)):
            if name == "login":
                assert "Sign in" in text(response)
            else:
                assert response.status_code == 302, name
                assert response.url.startswith("/admin/login/") or name == "logout", name
    assert books() == before


@pytest.mark.slow
@pytest.mark.parametrize("group", ALLOWED)
def test_a_group_opens_its_own_pages_and_no_others(group, console_client, member, everywhere):
    client = console_client(member(group) if group else member())
    before = books()
    for name in everywhere.keys() - OPEN_TO_ALL - OWN:
        status = client.get(everywhere[name]).status_code
        if name in ALLOWED[group]:
            assert status == (302 if name == "start-audit" else 200), name
        else:
            assert status == client.post(everywhere[name], FILLED).status_code == 403, name
    assert books() == before


@pytest.mark.slow
def test_an_auditor_changes_nothing_whatever_they_post(console_client, member, everywhere):
    client = console_client(member("Auditor"))
    before = books()
    for name in everywhere.keys() - {"logout"}:
        client.post(everywhere[name], FILLED)
    assert books() == before


@pytest.mark.parametrize("group", ["Auditor", "Floor manager", "Cashier"])
def test_every_group_can_open_the_frames_of_a_private_table(
    group, console_client, member, ann, play
):
    round, client = play(ann, "win"), console_client(member(group))
    assert client.get(f"/rounds/{round}?embed=1").status_code == 200
    assert client.get(f"/tables/{ann.table}/still").status_code == 200


def test_the_sidebar_offers_only_what_opens(console_client, member):
    page = console_client(member("Cashier")).get(address("index")).text
    assert f'href="{address("statement")}"' in page
    assert address("audits") not in page
    assert address("pause-casino") not in page


def test_a_page_joins_the_sidebar_once_it_has_something_in_it(console, ann, play):
    def menu():
        return console.get(address("players")).text

    rounds = f'href="{address("rounds")}"'
    assert rounds not in menu()
    assert "API keys" not in menu()
    assert "API keys" in text(console.get(address("index")))
    play(ann, "win")
    assert rounds in menu()


def test_a_new_sites_sidebar_leads_to_its_first_tournament(console):
    assert f'href="{address("rooms")}"' in console.get(address("players")).text
    assert address("make-tournament") in console.get(address("rooms")).text


def test_a_form_sent_while_signed_out_is_said_not_to_be_done(client, boss, ann):
    for path in (address("adjust", ann.id), address("start-audit")):
        sign_in = client.post(path, FILLED).url
        typed = {"username": "boss", "password": "a long password"}
        after = client.post(sign_in, typed, follow=True)
        assert (after.status_code, "was not acted on" in after.text) == (200, True)
        assert "was not acted on" not in client.post(address("logout"), follow=True).text
    assert ann.wallet_state.balance == 100_000


def test_a_panel_that_polls_while_signed_out_reloads_its_page(client, db):
    polled = client.get(address("table", "classic"), headers={"HX-Request": "true"})
    assert (polled.status_code, polled["HX-Refresh"]) == (204, "true")


def test_an_action_needs_the_csrf_token(console, ann):
    console.handler.enforce_csrf_checks = True
    assert console.post(address("adjust", ann.id), FILLED).status_code == 403
    assert ann.wallet_state.balance == 100_000


def test_the_console_is_in_english_whatever_the_browser_asks(console, ann, play):
    response = console.get(address("round", play(ann, "win")), HTTP_ACCEPT_LANGUAGE="fr")
    assert "ann wins 10 on spot 1." in text(response)
    assert "1,010.00" in text(response)


def test_migrating_again_restores_a_shipped_group(db):
    Group.objects.get(name="Cashier").delete()
    call_command("migrate", verbosity=0)
    assert Group.objects.get(name="Cashier").permissions.filter(codename="adjust_balances")
