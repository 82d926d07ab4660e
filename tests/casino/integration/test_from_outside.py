"""The operator's API as another program meets it: by the docs' example, and by the schema."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from casino.integration.keys import SCOPES
from tests.support.fuzzing import ONLY_PATHS_WITH_SEGMENTS, fuzz, make_tournament
from tests.support.live import Client
from tests.support.services import kill_tree, until
from tests.support.site import ROOT
from tests.support.visitor import visitors_to

# Runs the example unchanged, and kills it just before or just after it sends its first transfer.
KILLED = """
import os, runpy, signal, sys, requests
send = requests.request

def request(method, url, **more):
    if not url.endswith("/transfers"):
        return send(method, url, **more)
    if sys.argv[1] == "after":
        send(method, url, **more)
    os.kill(os.getpid(), signal.SIGKILL)

requests.request = request
runpy.run_path("shop.py")
"""


@pytest.fixture(scope="module")
def site(make_site):
    site = make_site(CASINO_KEY_RATE="100000")
    site.serve()
    return site


@pytest.fixture(scope="module")
def operator(site):
    key = site.run("key", "all", "--scopes", ",".join(SCOPES)).strip()
    return Client(site.port, key, "Bearer")


def test_the_example_in_the_docs_runs_as_printed_and_survives_being_killed(
    site, operator, browser, tmp_path
):
    page = (ROOT / "docs/integrate/README.md").read_text()
    page = page.replace("8000", str(site.port))
    commands, program = re.findall(r"```(?:sh|python)\n(.*?)```", page, re.DOTALL)
    (tmp_path / "shop.py").write_text(program)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = site.environment | {"PATH": path, "no_proxy": "127.0.0.1"}
    books, stored = sqlite3.connect(tmp_path / "shop.db"), set()
    for moment, balance in (("before", 0), ("after", 50_000)):
        killed = subprocess.run(
            [sys.executable, "-c", KILLED, moment],
            env=environment | {"SHOP_KEY": operator.token},
            cwd=tmp_path,
            check=False,
        )
        assert killed.returncode == -signal.SIGKILL
        assert operator.get("operator/players/user-42")["balance"] == balance
        stored |= set(books.execute("SELECT id, moved FROM transfers"))
    books.close()
    [(deposit, moved)] = stored
    assert (moved, operator.get(f"operator/transfers/{deposit}")["amount"]) == (None, 50_000)
    printed = tmp_path / "printed"
    with printed.open("w") as output:
        shop = subprocess.Popen(
            ["sh", "-c", commands], env=environment, cwd=tmp_path, stdout=output
        )
    try:
        until(lambda: "\n" in printed.read_text() or shop.poll() is not None)
        with visitors_to(browser, site) as arrive:
            ann = arrive()
            ann.page.goto(printed.read_text().split()[-1], wait_until="commit")
            ann.deal("")  # Fair cards, so that the site can still be audited.
            # The shop takes all the chips back as the round ends, so Re-bet may never light up.
            moves = ann.page.locator(":is([data-play=stand], [data-play=pass]):enabled")
            click_one = "buttons => buttons[0]?.click()"
            until(lambda: moves.evaluate_all(click_one) or ann.api("rounds")["results"])
            assert shop.wait(60) == 0
            [played] = ann.api("rounds")["results"]
    finally:
        kill_tree(shop)
    net = played["net"]
    assert printed.read_text().splitlines()[1:] == [
        f"Ann's net is {net}",
        f"Withdrew {50_000 + net}",
        "The books agree that she has 0",
    ]
    assert operator.get("operator/players/user-42")["balance"] == 0


@pytest.mark.postgresql_only
def test_schemathesis_finds_no_500_and_no_departure_from_the_schema(site, operator):
    operator.call("PUT", "operator/players/bo", {"name": "Bob"})
    operator.call("POST", "operator/players/bo/transfers", {"id": "first", "amount": 50_000})
    session = operator.call("POST", "operator/players/bo/sessions", {"game": "classic"}).json()
    bob = Client(site.port, session["token"]).sit()
    bob.deal()
    while not bob.view["last_round"]:
        assert "error" not in bob.send("pass" if bob.view["phase"] == "insurance" else "stand")
    make_tournament(operator, "friday")
    known = {"outside_id": "bo", "transfer_id": "first", "game": "classic", "name": "friday"}
    known |= {"table": bob.view["table"], "round": bob.view["last_round"]}
    fuzz(site, operator.token, "--include-tag", "operator", *ONLY_PATHS_WITH_SEGMENTS, **known)
    fuzz(site, operator.token, "--include-tag", "operator")
    site.run("audit")


def test_a_missing_body_is_named_as_the_cause(operator):
    error = operator.call("PUT", "operator/players/cy").json()["error"]
    assert error["code"] == "bad_input"
    assert "the body is empty" in error["message"]


def test_a_site_with_no_public_address_answers_any_host_and_links_to_itself(site, operator):
    inside = Client(site.port, operator.token, "Bearer")
    inside.headers["Host"] = "web:8000"
    assert inside.call("PUT", "operator/players/inside", {"name": "Inside"}).ok
    session = inside.call("POST", "operator/players/inside/sessions", {}).json()
    assert session["launch_url"].startswith(f"{site.url}/launch/")
