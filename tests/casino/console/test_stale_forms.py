"""A form that was opened before someone else's change, or is sent at the same moment."""

import pytest
from django.test import Client

from casino.console.access import staff
from casino.console.models import LogEntry
from ledger.models import Player
from tables.models import Table
from tables.writing import operating, protection
from tests.casino.console.pages import address, filled, send, text

STALE = "after you opened the form"


def operators_limits(gambler):
    return {each.kind: each.value for each in gambler.wallet_state.terms.limits}


def test_a_stale_form_does_not_enable_a_disabled_member(console, member, boss):
    tom = member("Cashier")
    path = address("change-staff", tom.pk)
    form = filled(console.get(path)) | {"roles": ["Auditor"], "reason": "Moved"}
    staff.change(tom.pk, ["Cashier"], False, boss, "Left")
    refused = console.post(path, form)
    assert "This now shows their change to: May sign in." in text(refused)
    assert staff.roles_of(tom) == ["Cashier"]
    assert console.post(path, filled(refused)).status_code == 302
    tom.refresh_from_db()
    assert (staff.roles_of(tom), tom.is_active) == (["Auditor"], False)


def test_a_stale_form_does_not_remove_a_limit(console, ann, boss):
    path = address("limits", ann.id)
    form = filled(console.get(path)) | {"daily_stake": "50", "reason": "Asked"}
    protection.set_limits(ann.id, {"daily_loss": 123_450}, "operator", boss.pk)
    refused = console.post(path, form)
    assert STALE in text(refused)
    assert operators_limits(ann) == {"daily_loss": 123_450}
    console.post(path, filled(refused))
    assert operators_limits(ann) == {"daily_loss": 123_450, "daily_stake": 5000}


def test_a_stale_form_does_not_lift_a_newer_suspension(console, ann, boss):
    protection.set_suspended(ann.id, True, boss.pk, "First")
    path = address("reinstate", ann.id)
    form = filled(console.get(path)) | {"reason": "Settled"}
    for suspended in (False, True):
        protection.set_suspended(ann.id, suspended, boss.pk, "Second")
    assert STALE in text(console.post(path, form))
    assert ann.wallet_state.terms.suspended


@pytest.mark.sqlite_only
@pytest.mark.parametrize("action", ["add-staff", "reset-staff"])
def test_a_form_sent_twice_makes_one_password_and_shows_it_both_times(action, console, member):
    path = address(action, *([member(name="ines").pk] if action == "reset-staff" else []))
    page = console.get(path)
    form = filled(page) | {"name": "ines", "reason": "x"}
    form["csrfmiddlewaretoken"] = str(page.context["csrf_token"])
    password = console.post(path, form).context["password"]
    assert password in text(console.post(path, form))
    assert Player.objects.get(username="ines").check_password(password)
    assert LogEntry.objects.filter(kind="staff_changed").count() == 1


@pytest.mark.sqlite_only
def test_enabling_a_member_revives_no_session(console, member, settings):
    tom, signed_in, halfway = member("Cashier", name="tom"), Client(), Client()
    password = {"username": "tom", "password": "a long password"}
    signed_in.post("/admin/login/", password)
    settings.STAFF_NEED_SECOND_FACTOR = True
    code_page = halfway.post("/admin/login/", password).url
    settings.STAFF_NEED_SECOND_FACTOR = False
    assert signed_in.get("/admin/").status_code == halfway.get(code_page).status_code == 200
    for active in (False, True):
        send(console, address("change-staff", tom.pk), active=active, reason="x")
    assert LogEntry.objects.filter(kind="staff_changed").count() == 2
    assert (signed_in.get("/admin/").status_code, halfway.get(code_page).status_code) == (302, 302)


def test_a_stale_form_does_not_undo_a_change_of_game(console, boss):
    operating.save_game("third", operating.game_named("vegas").current.rules, boss.pk, "New")
    path = address("table-game", "classic")
    form = filled(console.get(path)) | {"game": "third", "reason": "Mine"}
    operating.change_table_game("classic", "vegas", boss.pk, "Theirs")
    assert "their change to: Game" in text(console.post(path, form))
    assert Table.objects.get(id="classic").current.game.name == "vegas"


@pytest.mark.sqlite_only
@pytest.mark.parametrize("table", [["classic"], []])
def test_a_stale_form_does_not_end_a_newer_pause(table, console):
    scope = "table" if table else "casino"
    pause, resume = address(f"pause-{scope}", *table), address(f"resume-{scope}", *table)
    send(console, pause, reason="First")
    form = filled(console.get(resume)) | {"reason": "Over"}
    for path in (resume, pause):
        send(console, path, reason="Second")
    assert STALE in text(console.post(resume, form))
    assert Table.objects.get(id="classic").current.phase == "paused"
