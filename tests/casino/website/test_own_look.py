"""A running site with a name, a look and a language of its own."""

import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
import requests
from PIL import Image
from playwright.sync_api import expect

from tests.support.screens import layout_faults
from tests.support.services import program
from tests.support.site import ROOT
from tests.support.visitor import serious_findings, visitors_to
from tests.tables.pages.test_opening import FETCHED, until_online

pytestmark = pytest.mark.sqlite_only

CATALOGUE = r"""
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\n"

msgid "Play now"
msgstr "Jetzt spielen"
"""
NAME = "Le Cercle des Amis de la Rue Saint-Denis"
PASSWORD = "long enough to pass"


def german_catalogue(site):
    folder = Path(site.environment["CASINO_DATA_DIR"], "locale/de/LC_MESSAGES")
    folder.mkdir(parents=True)
    return folder / "django.mo"


@pytest.fixture(scope="module")
def site(make_site):
    site = make_site(DJANGO_SUPERUSER_PASSWORD=PASSWORD)
    compiling = [program("msgfmt", "gettext"), "-o", german_catalogue(site), "-"]
    subprocess.run(compiling, input=CATALOGUE, text=True, check=True)
    site.run("createsuperuser", "--noinput", "--username", "pit", "--email", "pit@example.org")
    site.serve()
    banner = "banner=The final is on Friday at eight. Bring a friend, and come early for a seat."
    look = ["felt=#7a1f2b", "accent=#7fd1ff", "contact=pit@example.org"]
    site.run("site", f"name={NAME}", "language=de", banner, *look)
    return site


@pytest.fixture
def visit(browser, site):
    site.stack()
    with visitors_to(browser, site) as arrive:
        yield arrive


def test_one_catalogue_in_the_data_folder_adds_a_language(visit):
    page = visit(locale="ja").page
    page.goto("/")
    expect(page.get_by_role("button", name="Jetzt spielen")).to_be_visible()
    page.locator("footer").get_by_role("button", name="Français").click()
    page.locator("footer").get_by_role("button", name="Deutsch").click()
    expect(page.locator("html")).to_have_attribute("lang", "de")


def test_only_staff_may_send_a_body_as_large_as_a_logo(site):
    reply = requests.post(f"{site.url}/admin/site/", b"x" * 70_000, timeout=60)
    assert (reply.status_code, "not_signed_in" in reply.text) == (401, True)


def test_a_logo_from_the_console_costs_a_later_visit_to_a_table_nothing(visit, tmp_path):
    # Noise does not compress, so this is far above the usual limit on a request's body.
    Image.frombytes("RGB", (800, 400), Random(1).randbytes(960_000)).save(tmp_path / "logo.png")
    guest = visit(has_touch=True)
    page = guest.page
    page.goto("/admin/site/")
    page.fill("[name=username]", "pit")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.set_input_files("[name=logo]", tmp_path / "logo.png")
    page.fill("[name=reason]", "Our own")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_alt_text("The present logo")).to_be_visible()
    assert serious_findings(page) == []
    page.goto("/")
    assert serious_findings(page) == []
    table = guest.play_now().page.url
    until_online(page)
    page.goto("about:blank")
    page.goto(table)
    until_online(page)
    fetched = page.evaluate(FETCHED)
    assert len(fetched) <= 4  # The socket is the fifth request.
    assert [path for path in fetched if path.startswith("/site/")] == []
    assert page.locator(".site-brand img").evaluate("logo => logo.naturalWidth") == 512
    cloth = page.locator(".baize").evaluate("e => getComputedStyle(e, '::before').backgroundImage")
    assert "rgb(146, 37, 52)" in cloth
    guest.deal("5S 9H 6D 8C")
    guest.sees("#prompt", "Your turn: 11 against 9")
    assert serious_findings(page) == []
    assert layout_faults(page) == {}


def test_a_damaged_catalogue_is_named_at_the_start(make_site):
    german_catalogue(damaged := make_site()).write_text(CATALOGUE)
    command = [sys.executable, ROOT / "manage.py", "site"]
    ended = subprocess.run(command, env=damaged.environment, capture_output=True, text=True)
    assert ended.returncode == 2
    assert "django.mo is not a compiled catalogue" in ended.stderr
