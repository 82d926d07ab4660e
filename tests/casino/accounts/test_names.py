"""Names in every script, wherever one is taken."""

from importlib import import_module

import pytest
from django.db.migrations.loader import MigrationLoader
from django.test import Client

from casino.accounts.access import names
from casino.accounts.forms.identity import NameForm
from casino.accounts.models import NameSkeleton
from casino.accounts.views.base import succeeds
from casino.console.access import staff
from ledger.models import Player
from ledger.refusals import RefusedError
from tables.writing import players
from tests.support.page_client import PASSWORD, sign_in, sign_up, who, words

pytestmark = pytest.mark.django_db

NAMES = [
    *["प्रिया", "முருகன்", "ศิริ", "น้ำ", "O'Brien", "অর্জুন", "ကျော်", "សុភា", "שָׂרָה", "مُحَمَّد"],
    *["Ọlọ́run", "ශ්\u200dරී", "علی\u200cرضا", "བཀྲ་ཤིས", "ジョン・スミス", "Gal·la", "Keʻala"],
]


def is_refused(name):
    response = sign_up(Client(), name)
    return response.status_code == 200 and "username" in response.context["form"].errors


def add_staff(console, name):
    return console.post("/admin/staff/add/", {"name": name, "roles": "Auditor", "reason": "New"})


@pytest.mark.parametrize("name", NAMES)
def test_a_name_in_any_script_signs_up_and_in(name):
    sign_up(Client(), name)
    sign_in(client := Client(), name)
    assert who(client).username == name


@pytest.mark.parametrize(
    ("typed", "name"), [("प्रिया", "प्रिया"), ("O’Brien", "O'Brien"), ("Mary  Ann", "Mary Ann")]
)
class TestEverywhere:
    def test_a_guest(self, client, typed, name):
        client.post("/tables/classic/join", {"username": typed})
        assert who(client).username == name

    def test_an_operator(self, client, typed, name):
        first, _ = staff.create_or_reset(typed)
        again, password = staff.create_or_reset(name.upper())
        assert (again, again.username) == (first, name)
        assert sign_in(client, typed, password, "/admin/login/").status_code == 302

    def test_a_member_of_staff(self, client, console_client, typed, name):
        password = add_staff(console_client(), typed).context["password"]
        assert Player.objects.get(is_superuser=False).username == name
        assert sign_in(client, typed, password, "/admin/login/").status_code == 302

    def test_the_consoles_search_and_filter(self, client, console_client, typed, name):
        sign_up(client, typed)
        console = console_client()
        assert console.get("/admin/search/", {"q": typed}).url.endswith(f"/{who(client).pk}/")
        assert "No player has" not in console.get("/admin/rounds/", {"player": typed}).text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *[("O'Brien", f"O{sign}Brien") for sign in "’‘`´ʼʻʹꞌ"],
        *[("Alice", f"Ali{mark}ce") for mark in "\u034f\ufe0f\u0902\u0e34\u20dd\u200d\u0323"],
        ("ศิริ", "ศิิริ"),
        ("ก\u0e34\u0e48ง", "ก\u0e48\u0e34ง"),
        ("प्रिया", "प्\u200dरिया"),
        ("आशा", "अ\u093eशा"),
        ("แก้ว", "เเก้ว"),
        ("محمد", "مُحَمَّد"),
    ],
)
def test_a_look_alike_is_refused(first, second):
    assert not is_refused(first)
    assert is_refused(second)


@pytest.mark.parametrize(
    "name",
    [
        *["\u093fप", "a \u0301", "'", "x\u0300\u0301\u0302\u0303\u0304"],
        *["guest-0123456789\ufe0f", "guést-0l23456789", "dealer\u034f"],
    ],
)
def test_marks_do_not_let_in_what_is_no_name(name):
    assert is_refused(name)


def test_names_that_differ_by_a_vowel_or_a_tone_are_different_names():
    assert not any(map(is_refused, ["ปู", "ปุ", "ปู่", "प्रिया", "परिया", "प्रिय", "முருகன்", "முருகன"]))


@pytest.mark.sqlite_only
@pytest.mark.parametrize("path", ["/signup", "/account/name", "/tables/classic/join", "/rooms/new"])
def test_a_taken_name_is_replaced_by_a_free_one(guest, path):
    for name in ("Zoé", "Zoe 2"):
        names.give(players.enrol(), name)
    typed = {"username": " zoe ", "game": "classic", "chips": "1000", "rounds": "3"}
    page = guest.post(path, typed | {"password1": PASSWORD, "password2": PASSWORD})
    assert "“zoe 3” in its place" in words(page)
    assert 'name="username" value="zoe 3"' in page.text
    guest.post(path, typed | {"username": "zoe 3", "password1": PASSWORD, "password2": PASSWORD})
    assert who(guest).username == "zoe 3"


@pytest.mark.parametrize(("taken", "offered"), [("Guest", "Guest-2"), ("x" * 32, "x" * 30 + " 2")])
def test_an_offered_name_is_one_that_can_be_taken(guest, taken, offered):
    names.give(players.enrol(), taken)
    page = guest.post("/account/name", {"username": taken})
    assert page.context["form"]["username"].value() == offered
    assert guest.post("/account/name", {"username": offered}).status_code == 302


def test_a_name_taken_just_after_its_check_gets_an_offer_too():
    form = NameForm(None, {"username": "Ann"})
    assert form.is_valid()
    names.give(players.enrol(), "Ann")
    assert not succeeds(form, lambda typed: names.give(players.enrol(), typed["username"]))
    assert form["username"].value() == "Ann 2"


def test_new_staff_are_offered_a_free_name(console_client):
    names.give(players.enrol(), "Ann")
    assert add_staff(console_client(), "Ann").context["form"]["name"].value() == "Ann 2"


def test_staff_and_players_cannot_pass_for_each_other(console_client):
    sign_up(Client(), "O'Brien")
    boss, _ = staff.create_or_reset("Boss")
    for name in ("0’Brien", "B0ss"):
        with pytest.raises(RefusedError):
            staff.create_or_reset(name)
        assert "looks too much like" in add_staff(console_client(boss), name).text
    assert Player.objects.count() == 2


@pytest.mark.parametrize("name", ["admin", "ann+pit@example.org", "_ops", "x" * 150])
def test_staff_may_still_have_the_names_that_they_could(name):
    assert staff.create_or_reset(name)[0].username == name


@pytest.mark.parametrize("name", ["", "a/b", "x" * 151, "caf\udce9"])
def test_an_operator_needs_a_usable_name(name):
    with pytest.raises(RefusedError, match=r"only letters|at most 150"):
        staff.create_or_reset(name)


def test_names_stored_by_the_first_release_stay_protected_and_sign_in():
    stored = {"OʼBrien": "oʼbrlen", "OʻBrien": "oʻbrlen", "แพร": "แพร", "Zoé": "zoe"}
    for name, outline in stored.items():
        NameSkeleton.objects.create(player=players.enrol(name=name), outline=outline)
    for name in ("Émile", "Zoe", "Ｐit"):
        Player.objects.create(username=name, is_staff=True)
    apps = MigrationLoader(None).project_state(("accounts", "0001_initial")).apps
    import_module("casino.accounts.migrations.0002_outlines").redraw_outlines(apps, None)
    assert all(map(is_refused, ["O'Brien", "เเพร", "แพร", "ZOÉ", "Emile"]))
    for typed, name in [("émile", "Émile"), ("Zoe", "Zoe"), ("Ｐit", "Ｐit")]:
        member, password = staff.create_or_reset(typed)
        assert member.username == name
        assert sign_in(Client(), typed, password, "/admin/login/").status_code == 302
    assert [names.holder(name).username for name in stored] == list(stored)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("name", ["Guest 12", "guest l2", "INVITE 3", "Former player 40", "Bot 7"])
def test_no_one_may_choose_the_words_that_stand_for_a_nameless_player(name):
    assert is_refused(name)
    assert not is_refused(f"{name} Smith")
