import re

import pytest
from django.db import OperationalError

from casino.accounts.models import Submission
from casino.accounts.resending import once
from casino.console.queries import floor
from tests.casino.console.pages import address, filled, words
from tests.support.page_client import form_token

pytestmark = pytest.mark.sqlite_only


def shown(response, status):
    assert response.status_code == status
    assert "console.css" in response.text
    assert 'lang="en"' in response.text
    assert int(response.get("Content-Length", len(response.content))) == len(response.content)
    return words(response.text)


@pytest.fixture
def french(console):
    console.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"
    console.raise_request_exception = False
    return console


def test_a_wrong_address_gets_the_consoles_page(french, client):
    for visitor, path in ((french, "/admin/rounds/no-1/"), (client, "/admin/nothing/")):
        assert "There is no such page" in shown(visitor.get(path), 404)
    assert "cannot be used" in shown(french.get(address("significant"), {"before": "x"}), 400)
    assert "console.css" not in client.get("/nothing").text


@pytest.mark.parametrize(("error", "status"), [(RuntimeError, 500), (OperationalError, 503)])
def test_a_failure_gets_the_consoles_page(error, status, french, monkeypatch):
    def fail():
        raise error("private")

    monkeypatch.setattr(floor, "is_paused", fail)
    assert "private" not in shown(french.get(address("index")), status)


def test_an_expired_form_is_offered_again_by_its_name(french, ann):
    french.handler.enforce_csrf_checks = True
    path = address("adjust", ann.id)
    hidden = dict(re.findall(r'"hidden" name="(form_\w+)" value="(.*?)"', french.get(path).text))
    expired = french.post(path, hidden, headers={"Origin": "http://testserver"})
    assert "The form was “Adjust the balance of ann”." in shown(expired, 403)


def test_an_expired_form_keeps_what_was_typed(french):
    french.handler.enforce_csrf_checks = True
    path, form = address("open-table"), {"table": "new", "game": "vegas", "reason": "Busy <now>"}
    form["form_owner"] = form_token(french.get(path))["form_owner"]
    assert "Continue" not in shown(french.post(path, form), 403)
    expired = french.post(path, form, headers={"Origin": "http://testserver"})
    assert "Continue" in shown(expired, 403)
    assert 'value="Busy &lt;now&gt;"' in expired.text
    token = expired.text.partition('csrfmiddlewaretoken" value="')[2][:64]
    assert french.post(path, form | {"csrfmiddlewaretoken": token}).status_code == 302


def test_a_copy_of_a_form_that_is_still_running_gets_the_consoles_page(french, monkeypatch):
    monkeypatch.setattr(once, "LONGEST_WAIT_SECONDS", 0)
    path = address("pause-casino")
    form = filled(page := french.get(path)) | form_token(page) | {"reason": "Busy"}
    assert french.post(path, form).status_code == 302
    Submission.objects.update(answer="")  # As it was while the first one ran.
    assert "check whether it took effect" in shown(french.post(path, form), 503)
