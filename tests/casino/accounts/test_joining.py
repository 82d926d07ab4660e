"""Who may become a player, and invitations to the site."""

import ast
import io
import re
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import get_resolver

from casino import site_settings
from casino.accounts.access import closing, joining, sign_ins, site_invitations
from casino.accounts.models import Invitee, SiteInvitation
from casino.console import inviting
from casino.console.forms.site import SiteForm
from casino.integration import keys, launches, players
from casino.serving.logs import HideSecrets
from ledger import clock
from ledger.models import Player
from tests.casino.test_every_address import routes
from tests.support.gambler import Gambler
from tests.support.page_client import PASSWORD, browser_of, form_token, sign_in, sign_up, who, words
from tests.support.party import Party
from tests.support.site import ROOT

FILLED = {
    "username": "Newcomer", "password1": PASSWORD, "password2": PASSWORD,
    "game": "classic", "chips": "1000", "rounds": "10",
}  # fmt: skip


def set_site(**changes):
    form = SiteForm(changes | {"reason": "Why"}, only=changes)
    assert form.is_valid(), form.errors
    form.save("Why")


@pytest.fixture(autouse=True)
def _forget_the_settings():
    yield
    site_settings.forget()


@pytest.fixture
def invitation(db):
    set_site(joining="invitation")
    return inviting.make(1, 7, None, "A friend")


def invited(invitation):
    client = Client()
    assert "You are invited" in words(client.get(site_invitations.path_of(invitation)))
    return client


def used(invitation):
    return SiteInvitation.objects.get(pk=invitation.pk).used


@pytest.fixture
def ways_in(db, stack, wait):
    stack("TS 9H TD 8C")
    gambler, party = Gambler(table="classic"), Party()
    gambler.bet()
    for _ in range(3):
        wait(25)
    return [
        "/play",
        "/signup",
        "/tables/classic/join",
        "/rooms/new",
        f"/rooms/{party.id}/join?invite={party.view()['invite']}",
        "/rounds/classic-1/enter",
    ]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("rule", ["invitation", "outside"])
def test_every_way_in_tells_a_stranger_how_to_ask(ways_in, rule):
    set_site(joining=rule, contact="mailto:club@example.org")
    before = Player.objects.count()
    for address in ways_in:
        for page in (Client().get(address), Client().post(address, FILLED)):
            assert page.status_code == 403, address
            assert re.search(r'href="mailto:club@example.org"[^>]*>Ask to join', page.text)
    assert Player.objects.count() == before


@pytest.mark.sqlite_only
def test_every_way_in_spends_one_use_and_no_get_does(ways_in):
    set_site(joining="invitation")
    invitation = inviting.make(len(ways_in), 7, None, "Club night")
    for spent, address in enumerate(ways_in):
        client = invited(invitation)
        client.get(address)
        assert used(invitation) == spent
        assert client.post(address, FILLED | {"username": f"Ann{spent}"}).status_code == 302
        assert Invitee.objects.get(player=who(client)).invitation == invitation
    assert used(invitation) == len(ways_in)


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_no_address_makes_a_player_of_a_stranger(invitation):
    before = Player.objects.count()
    for route in routes(get_resolver().url_patterns):
        address = re.sub(r"<.*?>", "classic", route)
        Client().get(address)
        Client().post(address, FILLED)
        Client().post(address, FILLED, "application/json")
        assert Player.objects.count() == before, address


@pytest.mark.slow
def test_only_these_functions_make_players():
    """A new way in for visitors must go through `newcomers`. The others act for the owner."""
    making = re.compile(r"(.*\.)?(enrol|Player\.objects\.\w*create\w*)")
    found = {
        f"{path.relative_to(ROOT).as_posix()}: {function.name}"
        for package in ("casino", "tables", "ledger")
        for path in (ROOT / package).rglob("*.py")
        if re.search("enrol|Player.objects", source := path.read_text())
        for function in ast.walk(ast.parse(source))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and making.fullmatch(ast.unparse(call.func))
    }
    assert found == {
        "casino/accounts/access/newcomers.py: _current_or_new_player",
        "casino/accounts/access/names.py: create_staff",
        "casino/integration/keys.py: _new_account",
        "casino/integration/players.py: make",
        "casino/management/commands/tokens.py: handle",
        "tables/rooms/bot_accounts.py: take",
        "tables/writing/bots.py: enrol",
        "tables/writing/bots.py: play",
        "tables/writing/players.py: enrol",
    }


@pytest.mark.sqlite_only
def test_a_view_that_does_not_ask_first_is_stopped_too(invitation, client, monkeypatch):
    monkeypatch.setattr(joining, "check", lambda request: None)
    assert client.post("/play").status_code == sign_up(client).status_code == 403
    assert not Player.objects.exists()


@pytest.mark.sqlite_only
@pytest.mark.parametrize("rule", ["invitation", "outside"])
def test_players_stay_and_the_operators_api_makes_more(alice, guest, client, rule):
    set_site(joining=rule)
    assert sign_in(client).status_code == client.post("/play").status_code == 302
    assert sign_up(guest).status_code == 302
    assert players.put("42", "Zed", None).is_outside


@pytest.mark.sqlite_only
@pytest.mark.parametrize("path", ["/", "/lobby", "/games/", "/practice", "/login", "/rooms/none"])
def test_a_page_offers_a_way_in_only_to_those_who_may_take_it(invitation, client, odds, path):
    offer = re.compile(r'>Play (now|alone|this)|"/signup"|"/rooms/new"|/join"|[Nn]o account')
    assert not offer.search(client.get(path).text)
    assert offer.search(invited(invitation).get(path).text)


@pytest.mark.sqlite_only
def test_the_buttons_that_an_open_lobby_gains_with_an_invitation_work(invitation):
    client = Client(enforce_csrf_checks=True)
    form = re.search(r'id="play".*?</form>', client.get("/lobby").text, re.DOTALL)[0]
    client.get(site_invitations.path_of(invitation))
    assert 'form="play"' in client.get("/lobby?since=earlier").text
    sent = form_token(SimpleNamespace(text=form)) | {"game": "vegas"}
    assert client.post("/play", sent).status_code == 302


@pytest.mark.sqlite_only
def test_a_host_is_told_that_the_rooms_link_lets_no_stranger_in(invitation):
    party = Party()
    page = browser_of(Player.objects.get(pk=party.host)).get(f"/rooms/{party.id}")
    assert "must already be players" in words(page)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("rule", ["open", "invitation", "outside"])
def test_the_television_says_when_its_code_lets_no_stranger_in(db, client, rule):
    set_site(joining=rule)
    party = Party()
    page = client.get(f"/rooms/{party.id}/screen", {"watch": party.view()["watch"]})
    assert "Scan to join" in words(page)
    assert ("Only for this site’s players" in words(page)) == (rule != "open")


@pytest.mark.parametrize("fate", ["been used up", "withdrawn", "expired"])
def test_a_dead_invitation_says_why_even_in_a_tab_that_was_open(invitation, time_machine, fate):
    client = invited(invitation)
    if fate == "withdrawn":
        inviting.withdraw(invitation, None, "Leaked")
    elif fate == "expired":
        time_machine.move_to(invitation.expires_at / clock.SECOND + 1)
    else:
        first = invited(invitation)
        first.post("/play")
        closing.close(who(first))  # Closing gives no use back.
    before = Player.objects.count()
    pages = client.post("/play"), Client().get(site_invitations.path_of(invitation))
    assert [page.status_code for page in pages] == [403, 410]
    assert all(fate in words(page) for page in pages)
    assert not site_invitations.spend(invitation)
    assert Player.objects.count() == before


@pytest.mark.sqlite_only
def test_only_the_whole_link_works_in_either_case(invitation, client):
    secret = site_invitations.secret_of(invitation.pk)
    for wrong in (secret[:-1], invitation.pk, invitation.pk + "0" * 24):
        assert client.get(f"/invitations/{wrong}").status_code == 404
        client.cookies[site_invitations.COOKIE] = wrong
        assert client.post("/play").status_code == 403
    assert client.get(f"/invitations/{secret.upper()}").status_code == 200
    assert secret not in HideSecrets()._hide(f"Internal Server Error: /invitations/{secret}")


@pytest.mark.sqlite_only
def test_an_invitation_lets_no_one_into_a_site_of_outside_players(invitation):
    client = invited(invitation)
    set_site(joining="outside")
    assert client.get(site_invitations.path_of(invitation)).status_code == 403
    assert (client.post("/play").status_code, used(invitation)) == (403, 0)


def test_a_double_click_a_later_sign_up_and_a_refusal_spend_nothing_more(alice, invitation):
    invitation = inviting.make(5, 7, None, "Friends")
    client, copy = invited(invitation), Client()
    assert (sign_up(client, "Alice").status_code, used(invitation)) == (200, 0)
    form = form_token(client.get("/"))
    copy.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    assert client.post("/play", form).url == copy.post("/play", form).url
    assert (sign_up(client).status_code, used(invitation)) == (302, 1)
    assert client.get(site_invitations.path_of(invitation)).url == "/lobby"


@pytest.mark.sqlite_only
def test_an_outside_player_who_is_signed_out_gets_no_free_chips(db, client):
    ann, key = players.make("ann"), keys.find(keys.make("shop", ["players"]))
    client.post(f"/launch/{launches.give_session(ann, 'classic', key).link}")
    assert who(client) == ann
    sign_ins.end_all(ann)
    for page in (client.post("/play"), sign_up(client)):
        assert (page.status_code, "another site or app" in words(page)) == (403, True)
    assert Client().post("/play").status_code == 302
    players.close(ann, None)
    assert client.post("/play").status_code == 302


@pytest.mark.sqlite_only
def test_staff_make_see_and_withdraw_one(console_client, invitation):
    console = console_client(Player.objects.create_superuser("boss"))
    fields = {"uses": " 2 ", "days": "3", "reason": "Club night"}
    assert console.post("/admin/invitations/make/", fields | {"uses": "0"}).status_code == 200
    address = console.post("/admin/invitations/make/", fields).url
    page, friend = console.get(address).text, Client()
    assert 'class="qr-code"' in page
    friend.get(re.findall(r'id="link">(.*?)<', page)[0])
    sign_up(friend, "Zoe")
    console.post(f"{address}withdraw/", {"reason": "Leaked"})
    page = console.get(address)
    assert all(part in words(page) for part in ("Zoe", "1 of 2", "withdrawn"))
    assert 'id="link"' not in page.text
    log = words(console.get("/admin/significant/?kind=invitations"))
    assert re.search("Invitation withdrawn.*Leaked.*Invitation made.*Club night", log)


@pytest.mark.sqlite_only
def test_an_auditor_is_not_shown_the_link(console_client, invitation):
    auditor = Player.objects.create_user("audrey", is_staff=True)
    auditor.groups.add(auditor.groups.model.objects.get(name="Auditor"))
    page = console_client(auditor).get(f"/admin/invitations/{invitation.pk}/")
    assert "0 of 1" in words(page)
    assert site_invitations.secret_of(invitation.pk) not in page.text


@pytest.mark.sqlite_only
def test_the_command_prints_a_link_at_the_public_address(db, ready_database, settings, client):
    settings.PUBLIC_URL, out = "https://club.example.org", io.StringIO()
    call_command("invitation", stdout=out)
    assert re.fullmatch(r"https://club.example.org/invitations/\w+\n", out.getvalue())
    assert client.get(urlsplit(out.getvalue()).path).status_code == 200
    made = SiteInvitation.objects.get()
    assert (made.uses, made.expires_at - made.made_at) == (1, 7 * clock.DAY)
    with pytest.raises(CommandError, match="from 1 to 365"):
        call_command("invitation", "--days", "0")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("address", "rule", "warning"),
    [
        ("", "invitation", "CASINO_PUBLIC_URL is not set"),
        ("https://club.example.org", "outside", "lets no one in"),
        ("https://club.example.org", "invitation", ""),
    ],
)
def test_the_command_warns_of_a_link_that_may_not_work(
    db, ready_database, settings, address, rule, warning
):
    set_site(joining=rule)
    settings.PUBLIC_URL, out, errors = address, io.StringIO(), io.StringIO()
    call_command("invitation", stdout=out, stderr=errors)
    assert re.fullmatch(r"http\S+\n", out.getvalue())
    assert warning in errors.getvalue()
    assert bool(errors.getvalue()) == bool(warning)


RACE = """
import threading
from concurrent.futures import ThreadPoolExecutor
from django.test import Client
from casino.accounts.access import joining
from casino.accounts.models import Invitee, SiteInvitation
from ledger.models import Player

check, all_have_passed = joining.check, threading.Barrier(6)
browsers = [Client(HTTP_HOST="localhost") for _ in range(6)]
for browser in browsers:
    browser.get(LINK)
joining.check = lambda request: (check(request), all_have_passed.wait())
with ThreadPoolExecutor(6) as pool:
    answers = sorted(pool.map(lambda browser: browser.post("/play").status_code, browsers))
print(answers, SiteInvitation.objects.get().used, Invitee.objects.count(), Player.objects.count())
"""


@pytest.mark.postgresql_too
def test_racing_uses_never_exceed_the_count(make_site):
    site = make_site()
    if "DATABASE_URL" in site.environment:
        site.run("migrate")
    link = site.run("invitation", "--uses", 2).strip()
    site.run("site", "joining=invitation")
    outcome = site.python(f"LINK = {link!r}{RACE}").splitlines()[-1]
    assert outcome == "[302, 302, 403, 403, 403, 403] 2 2 2"
