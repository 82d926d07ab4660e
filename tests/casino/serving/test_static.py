import asyncio
import gzip
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.templatetags.static import static as address_of

from casino.serving import static

pytestmark = pytest.mark.sqlite_only


def ask(path, method="GET", **headers):
    raw = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    reply = static.reply({"method": method, "path": path, "headers": raw})
    with ThreadPoolExecutor() as thread:  # Playwright may have a loop running on this one.
        return thread.submit(asyncio.run, reply).result()


@pytest.fixture
def restart(settings, tmp_path):
    def forget():
        static._files.cache_clear()
        static.digest.cache_clear()

    settings.STATICFILES_DIRS = [tmp_path]
    forget()
    yield forget
    forget()


def test_an_address_with_a_digest_never_holds_another_release(tmp_path, restart):
    (tmp_path / "a.js").write_text("old")
    old = address_of("a.js")
    (tmp_path / "a.js").write_text("new")
    assert (ask(old).body, ask(old).headers["Cache-Control"][-9:]) == (b"old", "immutable")
    restart()
    assert (ask(old).status_code, ask(old).headers["Cache-Control"]) == (404, "no-store")
    assert ask(address_of("a.js")).body == b"new"
    (tmp_path / "a.js").write_text("old")
    restart()
    assert address_of("a.js") == old  # So machines with the same release agree.


def test_a_plain_address_is_checked_each_time():
    plain = ask("/static/casino/site.css")
    assert plain.headers["Cache-Control"] == "no-cache"
    assert plain.headers["Content-Type"] == "text/css; charset=utf-8"
    assert ask("/static/casino/site.css", if_none_match=plain.headers["ETag"]).status_code == 304
    compressed = ask("/static/casino/site.css", accept_encoding="gzip, br")
    assert gzip.decompress(compressed.body) == plain.body


def test_only_files_are_served_and_only_to_readers():
    for path in ("/static/", "/static/casino", "/static/../settings/base.py", address_of("")):
        assert ask(path).status_code == 404
    assert ask("/static/casino/site.css", "POST").status_code == 405


@pytest.mark.django_db
@pytest.mark.parametrize("page", ["/", "/admin/login/", "/api/docs"])
def test_every_file_that_a_page_names_is_kept_for_ever(client, page):
    named = re.findall(r'/static/[^" ]+', client.get(page).text)
    assert named
    assert [path for path in named if "immutable" not in ask(path).headers["Cache-Control"]] == []
