import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.support.settings_files import read_settings


def read(monkeypatch, typed):
    monkeypatch.setenv("CASINO_ALLOWED_ORIGINS", typed)
    return read_settings("origins")["ALLOWED_ORIGINS"]


@pytest.mark.parametrize(
    ("typed", "origins"),
    [
        (" ", []),
        (
            " HTTPS://Club.Example/ ,http://localhost:3000\r\n",
            ["https://club.example", "http://localhost:3000"],
        ),
        (
            "https://a.example:443 https://a.example, http://a.example:443",
            ["https://a.example", "http://a.example:443"],
        ),
        ("https://Café.example", ["https://xn--caf-dma.example"]),
    ],
)
def test_origins_are_read_as_browsers_send_them(monkeypatch, typed, origins):
    assert read(monkeypatch, typed) == origins


@pytest.mark.parametrize(
    "typed",
    [
        *[
            "*",
            "null",
            "club.example",
            "https://*.example",
            "https://a.example/play",
            "ftp://a.example",
        ],
        *["https://a.example:0", "https://a.example:99999", "https://a.example;script-src"],
        f"https://{'a' * 64}.example",
    ],
)
def test_anything_else_is_named_in_an_error(monkeypatch, typed):
    with pytest.raises(ImproperlyConfigured, match="CASINO_ALLOWED_ORIGINS") as error:
        read(monkeypatch, f"https://good.example {typed}")
    assert repr(typed) in str(error.value)


def test_the_error_quotes_no_password(monkeypatch):
    with pytest.raises(ImproperlyConfigured) as error:
        read(monkeypatch, "https://ann:Zq/Xw@a.example")
    assert "Zq" not in str(error.value)
