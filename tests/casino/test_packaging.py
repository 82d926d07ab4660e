import os
import re
import signal
import subprocess
import sys

import pytest
import requests

from casino.management.installation import SHIPPED_GAMES
from tests.support.site import ROOT, Site


def python(*arguments, **options):
    return subprocess.check_output([sys.executable, *map(str, arguments)], text=True, **options)


def pip(*arguments):
    python("-m", "pip", *arguments, "--no-deps", "--no-index", "--no-build-isolation")


@pytest.mark.slow
def test_an_installed_copy_makes_a_whole_site_at_its_first_start(tmp_path):
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "checkout", ROOT)
    pip("wheel", "--wheel-dir", tmp_path / "git", f"git+{ROOT.as_uri()}")
    from_checkout, from_git = (next(tmp_path.glob(f"{each}/*.whl")) for each in ("checkout", "git"))
    install_and_start(from_checkout)
    # They are the same file, unless something that the wheel holds is not committed.
    if from_git.read_bytes() != from_checkout.read_bytes():
        install_and_start(from_git)


def install_and_start(wheel):
    home = wheel.parent / "installed"
    pip("install", "--no-compile", "--target", home, wheel)
    site = Site(wheel.parent / "site", [sys.executable, home / "bin/casino"], PYTHONPATH=str(home))
    where = "import casino; print(casino.__file__)"
    assert str(home) in python("-c", where, env=site.environment, cwd=site.folder)
    try:
        for stop in (signal.SIGINT, signal.SIGTERM):
            site.serve()
            check_pages(site)
            site.server.send_signal(stop)
            assert site.server.wait(30) == 0
    finally:
        site.stop()
    assert len(re.findall(r"Password \S{20}", site.log)) == 1
    assert site.log.count(f"{site.url}/admin/") == site.log.count("casino operator admin") == 2
    assert "Traceback" not in site.log
    data = site.folder / "data"
    assert {path.stat().st_mode & 0o777 for path in data.glob("*.key")} == {0o600}
    assert data.stat().st_mode & 0o777 == 0o700


def check_pages(site):
    """The site has its games, templates, static files and French."""
    with requests.Session() as http:
        http.trust_env = False
        tables = http.get(f"{site.url}/api/v1/tables").json()["results"]
        assert [table["game"] for table in tables] == sorted(SHIPPED_GAMES)
        assert "DEBUG" not in http.get(f"{site.url}/nowhere").text
        http.headers["Accept-Language"] = "fr"
        assert "Play now" not in http.get(site.url).text
        csrf = {"csrfmiddlewaretoken": http.cookies["csrftoken"]}
        assert "Parier encore" in http.post(f"{site.url}/play", csrf).text
        for path in ("/static/casino/header.js", "/admin/login/", "/api/docs"):
            assert http.get(site.url + path).status_code == 200


@pytest.mark.slow
def test_the_benchmarks_start_without_a_site():
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-m", "benchmarks", "--help"]
    assert "measures" in subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
