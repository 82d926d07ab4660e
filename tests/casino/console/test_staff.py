import pytest
from django.test import Client
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.console.access import staff
from casino.console.models import LogEntry
from ledger.models import Player
from ledger.refusals import RefusedError
from tests.casino.console.pages import address, rows, send, text

pytestmark = pytest.mark.sqlite_only


def recorded(console):
    return rows(console.get(address("significant"), {"kind": "staff"}))


def test_a_new_member_signs_in_with_the_password_that_is_shown_once(console):
    form = {"name": " ines ", "roles": ["Cashier"], "reason": "New hire"}
    password = console.post(address("add-staff"), form).context["password"]
    theirs = Client()
    theirs.post("/admin/login/", {"username": "ines", "password": password})
    assert theirs.get(address("reports")).status_code == 200
    assert theirs.get(address("staff")).status_code == 403
    assert recorded(console)[0].endswith("Staff changed ines no account → Cashier New hire boss")
    assert "ines Cashier not enrolled" in text(console.get(address("staff")))


@pytest.mark.parametrize(("name", "problem"), [("ANN", "is taken"), ("<b>", "use only letters")])
def test_a_players_name_or_a_bad_one_makes_no_member(name, problem, console, ann):
    assert problem in text(console.post(address("add-staff"), {"name": name, "reason": "x"}))
    assert Player.objects.filter(is_staff=True).count() == 1


def test_a_change_of_rights_is_recorded_and_applies_at_once(console, console_client, member):
    tom = member("Cashier", name="tom")
    theirs, path = console_client(tom), address("change-staff", tom.pk)
    send(console, path, roles=["Auditor"], reason="Moved")
    assert theirs.get(address("audits")).status_code == 200
    send(console, path, active=False, reason="Left")
    assert theirs.get(address("index")).status_code == 302
    assert [row.partition(" tom ")[2] for row in recorded(console)] == [
        "Auditor → Auditor (disabled) Left boss",
        "Cashier → Auditor Moved boss",
    ]


@pytest.mark.parametrize("action", ["change-staff", "reset-staff"])
def test_not_even_an_administrator_changes_their_own_account(action, console, boss):
    response = send(console, address(action, boss.pk), roles=["Cashier"], reason="x")
    assert "No one may change their own rights." in text(response)
    assert not LogEntry.objects.exists()


def test_two_administrators_cannot_remove_each_other(boss):
    rival = Player.objects.create_superuser("rival")
    staff.change(rival.pk, [], True, boss, "First")
    with pytest.raises(RefusedError, match="only an administrator"):
        staff.change(boss.pk, [], True, rival, "Sent before the first landed")


def test_a_player_cannot_be_given_rights(console, ann):
    form = {"roles": ["Administrator"], "active": "on", "reason": "x"}
    assert console.post(address("change-staff", ann.id), form).status_code == 404


def test_a_reset_ends_their_session_and_forgets_their_device(console, console_client, member):
    tom = member("Cashier")
    theirs = console_client(tom)
    TOTPDevice.objects.create(user=tom, name="Console")
    password = console.post(address("reset-staff", tom.pk), {"reason": "Lost"}).context["password"]
    assert not TOTPDevice.objects.exists()
    assert theirs.get(address("index")).status_code == 302
    assert Player.objects.get(pk=tom.pk).check_password(password)
    assert "Given a new password" in recorded(console)[0]
