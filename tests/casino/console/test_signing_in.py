import time

import pytest
from django.db import connection
from django.test import Client
from django_otp.oath import TOTP
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.console.access import staff
from tables.models import Incident
from tests.casino.console.pages import address, rows, text

PASSWORD = "a long password"
LOGIN, CODE = "/admin/login/", "/admin/second-factor/"


def give_password(client, name="boss", password=PASSWORD, path=LOGIN):
    return client.post(path, {"username": name, "password": password})


def current_code():
    totp = TOTP(TOTPDevice.objects.get().bin_key)
    totp.time = time.time()
    return f"{totp.token():06}"


def wrong_code():
    return "1234567"


def is_in(client):
    """The console, and the pages outside it that trust its session, must agree."""
    inside = client.get(address("index")).status_code == 200
    assert (client.get("/tables/classic/still").status_code == 200) == inside
    return inside


@pytest.fixture
def enrolled(boss):
    return TOTPDevice.objects.create(user=boss, name="Console")


@pytest.mark.sqlite_only
def test_a_password_is_enough_on_loopback_and_a_second_factor_is_offered(client, boss):
    response = give_password(client, " BOSS ")
    assert response.url == address("index")
    assert f'<a href="{CODE}">Add a second factor</a>' in client.get(response.url).text
    assert is_in(client)


@pytest.mark.sqlite_only
def test_a_public_site_enrols_a_second_factor_at_the_first_sign_in(client, boss, settings):
    settings.STAFF_NEED_SECOND_FACTOR = True
    step = give_password(client, path=f"{LOGIN}?next=/admin/staff/").url
    page = client.get(step)
    assert 'src="data:image/svg+xml' in page.text
    assert page.context["key"] in TOTPDevice.objects.get().config_url
    assert "no-store" in page["Cache-Control"]
    assert not is_in(client)
    code = current_code()
    assert client.post(step, {"code": f" {code[:3]} {code[3:]}"}).url == "/admin/staff/"
    assert is_in(client)
    assert TOTPDevice.objects.get().confirmed


@pytest.mark.sqlite_only
def test_once_enrolled_a_code_is_always_asked_and_the_key_never_shown(client, enrolled):
    page = client.get(give_password(client).url)
    assert "key" not in page.context
    assert not is_in(client)
    client.post(CODE, {"code": current_code()})
    assert is_in(client)


@pytest.mark.sqlite_only
def test_enrolling_by_choice_ends_the_sessions_that_a_password_alone_opened(client, boss):
    other = Client()
    for each in (client, other):
        give_password(each)
    client.get(CODE)
    client.post(CODE, {"code": current_code()})
    assert is_in(client)
    assert not is_in(other)
    assert "is enrolled" in text(client.get(CODE))


def test_a_wrong_code_is_refused_recorded_and_slows_the_next(client, enrolled, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 1000
    give_password(client)
    assert "wrong or used" in text(client.post(CODE, {"code": wrong_code()}))
    assert "wrong or used" in text(client.post(CODE, {"code": current_code()}))
    assert not is_in(client)
    assert Incident.objects.filter(detail__startswith="A wrong code").count() == 2


def test_a_code_works_once(client, enrolled):
    other, code = Client(), current_code()
    for each in (client, other):
        give_password(each)
        each.post(CODE, {"code": code})
    assert (is_in(client), is_in(other)) == (True, False)


@pytest.mark.parametrize("meanwhile", ["time passes", "the password changes", "they are disabled"])
def test_a_password_does_not_wait_for_its_code_for_ever(meanwhile, client, boss, enrolled, wait):
    give_password(client)
    if meanwhile == "time passes":
        wait(601)
    elif meanwhile == "they are disabled":
        boss.is_active = False
    else:
        boss.set_password("another long password")
    boss.save()
    assert client.post(CODE, {"code": current_code()}).url == f"{LOGIN}?next=/admin/"
    assert not is_in(client)


def test_the_operator_command_lets_someone_who_lost_their_phone_back_in(client, enrolled):
    for _ in range(5):
        give_password(client, password="forgotten")
    assert give_password(client).status_code == 429
    _, password = staff.create_or_reset("boss")
    give_password(client, password=password)
    assert is_in(client)


def test_signing_in_leads_nowhere_outside_the_site(client, enrolled):
    away = "?next=https://elsewhere.example/"
    assert "elsewhere" not in give_password(client, path=LOGIN + away).url
    assert client.post(CODE + away, {"code": current_code()}).url == address("index")


def test_failed_sign_ins_here_and_on_the_players_site_are_significant(client, console, ann):
    ann.player.set_password(PASSWORD)
    ann.player.save()
    give_password(client, password="wrong")
    give_password(client, "Ann", "wrong", "/login")
    assert "not the name and password of a member" in text(give_password(client, "ann"))
    listed = rows(console.get(address("significant"), {"kind": "sign-ins"}))
    assert [row.partition("Failed sign-in ")[2] for row in listed] == [
        "ann Refused as not staff at the console, from 127.0.0.1.",
        "ann Refused at the players’ site, from 127.0.0.1.",
        "boss Refused at the console, from 127.0.0.1.",
    ]


def test_a_password_typed_as_the_name_is_stored_nowhere(client, db):
    give_password(client, "correct-horse-battery", "boss")
    assert Incident.objects.get().detail.startswith("An unknown name")
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            assert "correct-horse" not in str(cursor.fetchall()), table


def test_signing_in_and_out_leaves_the_guest_in_the_same_browser_alone(client, boss):
    client.post("/play")
    guest = client.get("/api/v1/me").json()
    assert guest["balance"] == 100_000
    give_password(client)
    assert is_in(client)
    assert client.get("/api/v1/me").json() == guest
    client.post(address("logout"))
    assert not is_in(client)
    assert client.get("/api/v1/me").json() == guest


@pytest.mark.sqlite_only
def test_an_operator_changes_their_own_password(client, boss):
    other, new = Client(), "a quite different phrase"
    for each in (client, other):
        give_password(each)
    typed = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
    refused = client.post(address("password_change"), typed | {"old_password": "no"})
    assert "entered incorrectly" in text(refused)
    client.post(address("password_change"), typed)
    assert (is_in(client), is_in(other)) == (True, False)
    assert give_password(other, password=new).status_code == 302
