"""The site's own settings, as the command and the console change them."""

import io
import re
from types import SimpleNamespace

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import OperationalError
from django.template.loader import render_to_string
from PIL import ExifTags, Image

from casino import site_settings
from casino.accounts import tasks
from casino.accounts.access import names
from casino.console.models import LogEntry
from casino.models import SiteRecord
from ledger import clock, sql
from ledger.models import Player
from tables.rooms import hosting
from tests.casino.console.pages import address, filled, rows, send, text
from tests.support.party import Party

pytestmark = pytest.mark.usefixtures("db", "ready_database")


def casino_site(*words):
    call_command("site", *words, stdout=(printed := io.StringIO()))
    return dict(line.split("=", 1) for line in printed.getvalue().splitlines())


def test_the_command_changes_only_what_it_is_given_and_logs_it(console):
    assert casino_site().items() >= {"name": "Vingt-et-un", "joining": "open"}.items()
    casino_site("Name= Chez\r\n<Zoë> ", "language=FR")
    printed = casino_site("joining= Invitation", "--reason", "Members only")
    wanted = {"name": "Chez <Zoë>", "joining": "invitation", "language": "fr"}
    assert printed.items() >= wanted.items()
    assert site_settings.current().name == "Chez <Zoë>"
    casino_site("joining=invitation")
    second, first = rows(console.get(address("significant", kind="site")))
    assert "name: Vingt-et-un → Chez <Zoë> language: en → fr" in first
    assert "joining: open → invitation Members only" in second
    assert second.endswith("on the command line")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("word", "problem"),
    [
        ("joining=closed", "one of open, invitation, outside"),
        ("language=xx", "one of en, fr"),
        ("name=", "name: This field is required"),
        ("name=" + "x" * 41, "at most 40"),
        ("name=a\u202eb", "U\\+202E"),
        ("felt=#88cc88", "Choose a darker felt"),
        ("accent=#333399", "Choose a lighter accent"),
        ("felt=red;}", "Type a colour"),
        ("privacy=javascript:alert(1)", "Type a web address"),
        ("banner_until=31/12/2030", "Type a date"),
        ("logo=/no/such/file", "No such file"),
        ("title=Club", "no setting 'title'"),
        ("name", "expected KEY=VALUE"),
    ],
)
def test_one_bad_setting_changes_nothing(word, problem):
    with pytest.raises(CommandError, match=problem) as refusal:
        casino_site("joining=outside", word)
    assert refusal.value.returncode == 2
    assert site_settings.read() == site_settings.SiteSettings()
    assert not LogEntry.objects.exists()


def test_a_copy_is_kept_for_a_moment_and_while_the_database_is_away(monkeypatch):
    def away(*query):
        raise OperationalError

    now = SimpleNamespace(monotonic=lambda: 10)
    monkeypatch.setattr(site_settings, "time", now)
    monkeypatch.setattr(site_settings, "KEPT_SECONDS", 1)
    site_settings.forget()
    site_settings.current()
    SiteRecord.objects.create(pk=1, values={"name": "Club", "of_a_later_release": 1})
    assert site_settings.current().name == "Vingt-et-un"
    now.monotonic = lambda: 11
    assert site_settings.current().name == "Club"
    now.monotonic = lambda: 12
    monkeypatch.setattr(sql, "fetch", away)
    assert site_settings.current().name == "Club"


def picture(size=(60, 20), format="PNG", mode="RGB", colour="red", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def upload(content):
    return SimpleUploadedFile("logo.png", content)


def served(client, path):
    reply = client.get(path)
    assert "immutable" in reply["Cache-Control"]
    return Image.open(io.BytesIO(reply.content))


def test_a_stale_tab_does_not_undo_anothers_change(console):
    old_tab = filled(console.get(address("site")))
    casino_site("joining=invitation")
    refused = console.post(address("site"), old_tab | {"name": "Club", "reason": "Ours"})
    assert "their change to: Who may join" in text(refused)
    assert site_settings.read().name == "Vingt-et-un"
    assert console.post(address("site"), filled(refused)).status_code == 302
    assert (site_settings.read().name, site_settings.read().joining) == ("Club", "invitation")
    assert LogEntry.objects.latest("id").actor.is_superuser


def test_the_logo_is_encoded_again_upright_and_stays_until_it_is_removed(console, client):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Ann"
    photo = picture(format="JPEG", exif=exif) + b"<script>"
    send(console, address("site"), logo=upload(photo), reason="Ours")
    send(console, address("site"), name="Club", reason="Ours")
    path = re.search(r'<img[^>]* src="(/site/[^"]+)"', client.get("/").text)[1]
    logo = served(client, path)
    assert (logo.format, logo.size, logo.info) == ("PNG", (20, 60), {})
    assert b"<script>" not in client.get(path).content
    app = client.get("/manifest.webmanifest").json()
    assert app["name"] == "Club"
    icons = [served(client, icon["src"]) for icon in app["icons"]]
    assert [icon.size for icon in icons] == [(192, 192), (512, 512)]
    assert icons[0].getpixel((96, 96))[0] > 250
    send(console, address("site"), remove_logo="on", reason="Ours")
    assert client.get(path).status_code == 404
    assert "/site/" not in client.get("/").text


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("content", "pixel"),
    [
        (picture(format="WEBP", lossless=True), (255, 0, 0, 255)),
        (picture(mode="I;16", colour=257 * 128), (128, 128, 128, 255)),
        (picture((2048, 1), mode="P", colour=0, transparency=0), (0, 0, 0, 0)),
    ],
    ids=["WebP", "16 bits", "a clear line"],
)
def test_the_command_takes_a_logo_from_a_file(content, pixel, client, tmp_path):
    (tmp_path / "logo").write_bytes(content)
    digest = casino_site(f"logo={tmp_path / 'logo'}")["logo"]
    assert served(client, f"/site/{digest}/logo.png").getpixel((0, 0)) == pixel
    assert casino_site("logo=")["logo"] == ""


@pytest.mark.sqlite_only
def test_the_logo_is_on_the_felt_and_on_the_television_from_start_to_end(client, tmp_path):
    (tmp_path / "logo").write_bytes(picture())
    digest = casino_site(f"logo={tmp_path / 'logo'}")["logo"]
    source = f'src="/site/{digest}/logo.png"'
    party = Party()

    def television():
        return client.get(f"/rooms/{party.id}/screen", {"watch": party.view()["watch"]}).text

    assert f'class="own-logo" {source}' in television()
    party.start()
    assert f'class="own-logo" {source}' in television()
    assert re.search(f'class="crest"[^>]*><img {source}', television())
    hosting.close(party.id, party.host)
    assert party.view()["status"] == "ended"
    assert f'class="own-logo" {source}' in television()


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (picture().ljust(1_000_001), "more than 1,000,000 bytes"),
        (picture((2049, 1)), "more than 2048 pixels"),
        (picture(format="GIF"), "not a whole PNG"),
        (picture()[:50], "not a whole PNG"),
        (b"<svg/>", "not a whole PNG"),
    ],
    ids=["bytes", "pixels", "GIF", "cut short", "SVG"],
)
def test_a_bad_logo_is_refused_and_what_was_typed_stays(console, content, problem):
    page = send(console, address("site"), logo=upload(content), name="Club", reason="Ours")
    assert problem in text(page)
    assert filled(page)["name"] == "Club"
    assert site_settings.read() == site_settings.SiteSettings()


@pytest.mark.sqlite_only
def test_the_name_links_and_colours_reach_pages_as_text(client):
    links = ["contact=ann@example.org", "house_rules=example.org/rules?a&b", "privacy="]
    casino_site('name=<b>"Zoë"', "banner=<i>Friday", "felt=#125", "accent=7FD1FF", *links)
    table = client.post("/play", follow=True).text
    pages = [table, client.get("/").text, client.get("/no-such-page").text]
    for page in pages:
        assert 'href="mailto:ann@example.org"' in page
        assert 'href="https://example.org/rules?a&amp;b"' in page
        assert ">Privacy<" not in page
    for page in [*pages, render_to_string("500.html")]:
        assert "&lt;b&gt;&quot;Zoë&quot;</title>" in page
        assert "&lt;i&gt;Friday" in page
        assert "Vingt-et-un" not in page
        assert "/site/112255-7fd1ff.css" in page
    assert "--brass: #7fd1ff" in client.get("/site/112255-7fd1ff.css").text
    casino_site("felt=", "accent=")
    assert "/site/" not in client.get("/").text


@pytest.mark.sqlite_only
def test_mail_has_the_name_as_it_was_typed(mailoutbox):
    casino_site("name=Zoë & Co’s\r\nBcc: a@example.org")
    tasks.send_reset_mail(Player.objects.create_user("ann", email="ann@example.org"), "https://x")
    [mail] = mailoutbox
    assert mail.subject == "Reset your Zoë & Co’s Bcc: a@example.org password"
    assert "at Zoë & Co’s" in mail.body
    assert mail.message()["Bcc"] is None


@pytest.mark.sqlite_only
def test_no_player_may_take_the_sites_name():
    names.check("Le Cercle", None)
    casino_site("name=Le Cercle")
    with pytest.raises(ValidationError):
        names.check("le cercle", None)


@pytest.mark.sqlite_only
def test_the_banner_ends_after_its_last_day(client, wait):
    casino_site("banner=Final tonight", f"banner_until={clock.today()}")
    assert "Final tonight" in client.get("/fairness").text
    wait(25 * 3600, sweep=False)
    assert "Final tonight" not in client.get("/fairness").text
    casino_site("name=Club")
    with pytest.raises(CommandError, match="would never show"):
        casino_site("banner=Another final")


@pytest.mark.sqlite_only
def test_the_default_language_is_for_a_browser_that_asks_for_none_that_the_site_has(client):
    casino_site("language=fr")
    for asked, given in [("", "fr"), ("de, *", "fr"), ("de, en-GB;q=0.5", "en")]:
        assert f'<html lang="{given}"' in client.get("/", headers={"accept-language": asked}).text
    client.post("/language", {"language": "en"})
    assert '<html lang="en"' in client.get("/").text
