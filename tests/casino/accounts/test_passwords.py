import re
import smtplib

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.mail.backends import locmem
from django.test import Client

from casino.accounts import tasks
from casino.accounts.access import closing
from casino.accounts.models import ResetMail
from casino.console import alarms
from ledger.models import Player
from tables.live.credentials import Credential, revoked
from tests.support.page_client import PASSWORD, browser_of, sign_in, who, words
from tests.support.settings_files import read_settings

pytestmark = pytest.mark.sqlite_only

NEW = {"new_password1": "ivory felt 1789", "new_password2": "ivory felt 1789"}


def has_lost_its_sockets(key):
    return bool(revoked([Credential(0, session_key=key)]))


def reset_link(client, mailoutbox):
    client.post("/reset", {"email": " ALICE@example.org "})
    return re.search(r"http://testserver(\S+)", mailoutbox[-1].body)[1]


def test_changing_a_password_ends_the_players_other_sessions(alice, hers, guest):
    elsewhere = browser_of(alice.player).session.session_key
    assert hers.post("/account/password", NEW | {"password": PASSWORD}).url == "/account"
    assert has_lost_its_sockets(elsewhere)
    assert not has_lost_its_sockets(guest.session.session_key)
    assert who(hers) == alice.player

    phone, renewed = Client(), hers.session.session_key
    sign_in(phone, password=NEW["new_password1"])
    again = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    phone.post("/account/password", again | {"password": NEW["new_password1"]})
    assert has_lost_its_sockets(renewed)


def test_the_current_password_is_needed_and_cannot_be_guessed_at_length(alice, hers):
    for _ in range(10):
        assert "not your password" in words(hers.post("/account/password", NEW | {"password": "x"}))
    assert "too often" in words(hers.post("/account/password", NEW | {"password": PASSWORD}))
    assert who(hers).check_password(PASSWORD)


def test_an_e_mail_address_changes_only_with_the_password(hers):
    hers.post("/account/email", {"email": "thief@example.org", "password": "wrong"})
    assert who(hers).email == "alice@example.org"
    hers.post("/account/email", {"email": "new@example.org", "password": PASSWORD})
    assert who(hers).email == "new@example.org"


@pytest.mark.parametrize("signed_in", [False, True])
def test_a_reset_link_works_once_and_ends_every_session(alice, mailoutbox, signed_in):
    client = browser_of(alice.player) if signed_in else Client()
    elsewhere = browser_of(alice.player).session.session_key
    for _ in range(5):
        sign_in(Client(), password="wrong")
    link = reset_link(client, mailoutbox)
    assert client.post(client.get(link).url, NEW).url == "/login"
    assert has_lost_its_sockets(elsewhere)
    assert sign_in(client, password=NEW["new_password1"]).status_code == 302
    assert "has been used" in words(Client().get(link))


def test_a_reset_link_names_the_public_address(alice, client, mailoutbox, settings):
    settings.PUBLIC_URL = "https://casino.example.org"
    client.post("/reset", {"email": "alice@example.org"}, HTTP_HOST="localhost:81")
    assert "\nhttps://casino.example.org/reset/" in mailoutbox[0].body


class RefusingBackend(locmem.EmailBackend):
    def send_messages(self, mails):
        if self.errors:
            raise self.errors[0](f"{mails[0].to} {mails[0].body}")
        return super().send_messages(mails)


@pytest.fixture
def refusing(settings):
    """A mail server that quotes each mail as it refuses it, until `refusing.clear()`."""
    settings.EMAIL_BACKEND = f"{__name__}.RefusingBackend"
    RefusingBackend.errors = [smtplib.SMTPException]
    return RefusingBackend.errors


@pytest.mark.parametrize("error", [smtplib.SMTPException, TimeoutError])
def test_a_mail_that_failed_is_sent_later_and_once(alice, refusing, mailoutbox, wait, error):
    refusing[0] = error
    Client().post("/reset", {"email": "alice@example.org"}, headers={"Accept-Language": "fr"})
    refusing.clear()
    for seconds, sent in ((1, 0), (20, 1), (21, 1)):
        wait(seconds)
        tasks.retry_reset_mails()
        assert len(mailoutbox) == sent
    assert "mot de passe" in mailoutbox[0].body
    link = re.search(r"http://testserver(\S+)", mailoutbox[0].body)[1]
    assert Client().get(link).url.endswith("/set-password")


def test_a_mail_that_never_leaves_raises_an_alarm_without_its_link(alice, refusing, wait, caplog):
    Client().post("/reset", {"email": "alice@example.org"})
    for _ in range(tasks.MOST_TRIES - 1):
        assert not alarms.raised().exists()
        wait(21, sweep=False)
        tasks.retry_reset_mails()
    alarm = alarms.raised().get()
    assert (alarm.kind, ResetMail.objects.count()) == ("mail_not_sent", 0)
    assert "/reset/" in alarm.detail
    assert not re.search(r"[0-9a-f]{32}|alice@", alarm.detail + caplog.text)


def test_a_waiting_mail_is_dropped_when_its_account_closes(alice, refusing, wait):
    Client().post("/reset", {"email": "alice@example.org"})
    closing.close(alice.player)
    wait(21)
    tasks.retry_reset_mails()
    assert not ResetMail.objects.exists()


def test_an_unknown_address_gets_the_same_answer_and_no_mail(db, client, mailoutbox):
    assert client.post("/reset", {"email": "nobody@example.org"}).url == "/reset/sent"
    assert not mailoutbox


def test_resets_are_limited_for_a_mailbox_and_for_an_address(alice, mailoutbox, settings):
    settings.ATTEMPT_RATES = settings.ATTEMPT_RATES | {"reset": 2}
    for number in range(4):
        Client(REMOTE_ADDR=f"192.0.2.{number}").post("/reset", {"email": "alice@example.org"})
    assert len(mailoutbox) == 3
    replies = [Client().post("/reset", {"email": f"{name}@example.org"}) for name in "abc"]
    assert [reply.status_code for reply in replies] == [302, 302, 429]


def test_staff_passwords_are_not_changed_or_reset_here(alice, hers, mailoutbox):
    link = reset_link(Client(), mailoutbox)
    Player.objects.update(is_staff=True)
    assert "has been used" in words(Client().get(link))
    Client().post("/reset", {"email": "alice@example.org"})
    assert len(mailoutbox) == 1
    assert hers.post("/account/password", NEW | {"password": PASSWORD}).status_code == 403


def account_settings(monkeypatch, url):
    monkeypatch.setenv("EMAIL_URL", url)
    return read_settings("accounts")


class TestEmailUrl:
    def test_without_one_the_page_says_that_reset_is_off(self, alice, settings, monkeypatch):
        settings.EMAIL_BACKEND = account_settings(monkeypatch, "")["EMAIL_BACKEND"]
        page = Client().post("/reset", {"email": "alice@example.org"})
        assert "Reset by e-mail is off" in words(page)

    def test_it_sets_the_server_and_the_sender(self, monkeypatch):
        found = account_settings(monkeypatch, "smtp+tls://me%40example.org:pw@mail.example.org")
        keys = ("EMAIL_HOST", "EMAIL_PORT", "EMAIL_USE_TLS", "DEFAULT_FROM_EMAIL")
        assert [found[key] for key in keys] == ["mail.example.org", 587, True, "me@example.org"]

    @pytest.mark.parametrize("url", ["mail.example.org", "smtp://host:port"])
    def test_an_unusable_one_is_named(self, monkeypatch, url):
        with pytest.raises(ImproperlyConfigured, match="EMAIL_URL"):
            account_settings(monkeypatch, url)


def test_without_mail_the_pages_say_to_ask_the_operator(hers, client, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    assert 'href="/reset"' in client.get("/login").text
    for page in (client.get("/reset"), client.get("/reset/sent"), hers.get("/account")):
        assert "ask the operator" in words(page).lower()
