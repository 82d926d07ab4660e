"""A password works as people paste it, and shows in no error or log."""

import traceback
from urllib.parse import quote

import pytest
from django.core.exceptions import ImproperlyConfigured
from redis.connection import parse_url

from tests.support.settings_files import read_settings
from tests.support.site import Site

ADDRESSES = {
    "DATABASE_URL": "postgresql://ann@corp:{}@127.0.0.1:1/casino?sslmode=disable",
    "REDIS_URL": "redis://ann@corp:{}@127.0.0.1:1/2",
    "EMAIL_URL": "smtp+tls://ann@corp:{}@127.0.0.1:1",
}
PASTED = ["Zq/Xw+=", "12/Zq", "/Zq", "Zq#Xw", "Zq?Xw", "Z@q:X@w", "[Zq] é;,&", "Zq%", "Zq%cdXw"]


def read(monkeypatch, name, url):
    """The user, password, host and port that the settings take from it."""
    monkeypatch.setenv(name, url)
    if name == "EMAIL_URL":
        found = read_settings("accounts")
        return [found[f"EMAIL_{key}"] for key in ("HOST_USER", "HOST_PASSWORD", "HOST", "PORT")]
    found = read_settings("storage")
    if name == "REDIS_URL":
        return [parse_url(found[name])[key] for key in ("username", "password", "host", "port")]
    return [found["DATABASES"]["default"][key] for key in ("USER", "PASSWORD", "HOST", "PORT")]


@pytest.mark.parametrize("name", ADDRESSES)
@pytest.mark.parametrize("password", PASTED)
def test_a_password_works_as_it_is_pasted_and_escaped(monkeypatch, name, password):
    for written in (password, quote(password, safe="")):
        url = ADDRESSES[name].format(written)
        assert read(monkeypatch, name, url) == ["ann@corp", password, "127.0.0.1", 1]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgresql:///casino", ["", "", "", ""]),
        ("POSTGRES://ann@[::1]/casino", ["ann", "", "::1", ""]),
        ("postgresql://ann:Zq@one:1,two:2/casino", ["ann", "Zq", "one,two", "1,2"]),
    ],
)
def test_postgresqls_other_forms_of_address_work(monkeypatch, url, expected):
    assert read(monkeypatch, "DATABASE_URL", url) == expected


@pytest.mark.parametrize(
    ("name", "url"),
    [(name, url.format(bad)) for name, url in ADDRESSES.items() for bad in ("Zq?a=b", "Zq/%41")]
    + [
        (name, url.replace("@corp", "").replace("{}@127.0.0.1:1", "Zq"))
        for name, url in ADDRESSES.items()
    ]
    + [(name, f'"{url.format("Zq")}"') for name, url in ADDRESSES.items()]
    + [
        ("DATABASE_URL", "postgresql://ann:Zq@127.0.0.1"),
        ("REDIS_URL", "redis://:Zq@127.0.0.1/one"),
        ("REDIS_URL", "redis://:Zq@127.0.0.1?ssl_cert_reqs=required"),
        ("REDIS_URL", "rediss://:Zq@127.0.0.1?ssl_cert_reqs=perhaps"),
    ],
)
def test_an_address_that_is_unclear_is_refused_by_name_and_not_quoted(monkeypatch, name, url):
    with pytest.raises(
        ImproperlyConfigured, match=f"(?s){name} must be like .* / as %2F"
    ) as raised:
        read(monkeypatch, name, url)
    assert "Zq" not in "".join(traceback.format_exception(raised.value))


def test_a_missing_certificate_file_is_named(monkeypatch, tmp_path):
    with pytest.raises(ImproperlyConfigured, match="ssl_ca_certs must name a file"):
        read(monkeypatch, "REDIS_URL", f"rediss://127.0.0.1?ssl_ca_certs={tmp_path}/absent")


@pytest.mark.slow
def test_no_secret_shows_in_the_log_or_in_a_crash(tmp_path):
    variables = {name: url.format(f"Zq/{name}") for name, url in ADDRESSES.items()}
    variables |= {"CASINO_METRICS_TOKEN": "Zq-token", "CASINO_SECRET_KEY": "Zq(key)"}
    leak = """
import logging, os, threading
from django.conf import settings as s
def crash():
    urls = [os.environ["DATABASE_URL"], s.REDIS_URL]
    passwords = [s.DATABASES["default"]["PASSWORD"], s.EMAIL_HOST_PASSWORD]
    text = " ".join([*urls, *passwords, s.METRICS_TOKEN, str(s.SECRET_KEY), "ab" * 32])
    logging.error("%s", text)
    raise RuntimeError(text)
thread = threading.Thread(target=crash)
thread.start()
thread.join()
crash()
"""
    done = Site(tmp_path, **variables).attempt("shell", "--no-imports", "-c", leak)
    assert (done.returncode, done.stderr.count("RuntimeError: postgresql://")) == (1, 2)
    assert "Zq" not in done.stderr
    assert "abab" not in done.stderr
