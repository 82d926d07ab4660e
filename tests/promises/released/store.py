"""Has a checkout of release 0.1.0 (commit 09448b5) store the sites in the folder 0.1.0.

    python -m tests.promises.released.store CHECKOUT

The stored files stand for what users have on their disks, so never write them again to make a
test pass. A later release gets a folder of its own.
"""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.promises.released import sites
from tests.promises.released.sites import Browser, finish_round
from tests.support.live import Client
from tests.support.services import PostgreSQL, program, until
from tests.support.site import Site

PASSWORD = "seventeen quiet lanterns"
# No clock of this game runs out while a slow test looks at its table.
PATIENT_RULES = ("turn_seconds=300", "bet_seconds=300", "surrender=true")


def play(player, rounds):
    for _ in range(rounds):
        until(lambda: player.look()["phase"] == "betting")
        assert "error" not in player.deal()
        finish_round(player)


def leave_in_play(*players):
    """Deals until a round stops at a decision."""
    while players[0].look()["phase"] != "playing":
        finish_round(*players)
        until(lambda: players[0].look()["phase"] == "betting")
        for spot, player in enumerate(players, 1):
            player.look()
            assert "error" not in player.send("bet", bets={spot: 1000}, client_seed=f"seed{spot}")
        for player in players:
            player.look()
            assert "error" not in player.send("deal")
    return players[0].look()


def guest(site):
    browser = Browser(site)
    browser.submit("/play", "/", game="patient").raise_for_status()
    return browser.sit("patient")


def account(site, name):
    browser = guest(site)
    form = {"email": "player@example.org", "password1": PASSWORD, "password2": PASSWORD}
    assert browser.submit("/signup", username=name, **form).url.endswith("/lobby")
    return browser


def administrator(site):
    """Signs in to the console, and enrols a second factor."""
    password, browser = site.operator(), Browser(site)
    browser.submit("/admin/login/", username="admin", password=password)
    key = re.search(r"\b[A-Z2-7]{32}\b", browser.open("/admin/second-factor/").text)[0]
    enrolled = browser.submit("/admin/second-factor/", code=sites.one_time_code(site, key))
    assert enrolled.url.endswith("/admin/")
    return browser, {"password": password, "second_factor": key, "cookies": browser.cookies}


def operate(console, path, **fields):
    page = console.submit(f"/admin/{path}/", reason="For the stored site", **fields)
    assert page.history, page.text  # Only an action that was done redirects.


def live_on(site):
    """Uses every part of the site, and returns what its users know afterwards."""
    console, admin = administrator(site)
    form = {"name": "cashier", "roles": "Cashier", "reason": "A new colleague"}
    added = console.submit("/admin/staff/add/", **form)
    cashier_password = re.search(r"<code[^>]*>(\S{20})</code>", added.text)[1]

    holder = account(site, "Amélie")
    token = re.search(r"\b[0-9a-f]{40}\b", holder.submit("/account", label="My bot").text)[0]
    play(holder, 3)
    holder.submit("/account/limits", daily_stake="50", daily_loss="500")
    holder.submit("/account/limits", daily_stake="900")  # Looser, so it waits 48 hours.
    operate(console, f"players/{holder.get('me')['id']}/adjust", amount="12.50", seen=0)

    visitor = guest(site)
    play(visitor, 3)
    shared_round = visitor.view["last_round"]
    link = visitor.submit(f"/rounds/{shared_round}/share", "/").json()["url"]
    visitor.open(f"/rounds/{shared_round}/coach").raise_for_status()

    resting = guest(site)
    play(resting, 1)
    resting.submit("/account/break", "/account/limits", days=7, confirm="on").raise_for_status()

    leaver = account(site, "Leaver")
    play(leaver, 1)
    closed = leaver.submit("/account/close", password=PASSWORD, confirm="on")
    assert closed.history, closed.text

    tokens = site.run("tokens", 3).split()
    suspended, *friends = (Client(site.port, each) for each in tokens)
    suspended.sit("patient").send("bet", bets={"1": 500})
    operate(console, f"rounds/{suspended.view['table']}-1/void")
    operate(console, f"players/{suspended.get('me')['id']}/suspend")
    site.run("checkpoint")

    for friend in friends:
        friend.look("corner")
    open_rounds = {"guest": leave_in_play(visitor), "friends": leave_in_play(*friends)}
    repeated = {"command": holder.command("bet", bets={"1": 100})}
    path = f"tables/{holder.view['table']}/commands"
    repeated["events"] = holder.call("POST", path, repeated["command"]).json()["events"]
    holder.look()
    assert "error" not in holder.send("bet", bets={})
    Browser(site).submit("/login", username="Amélie", password="a wrong password")

    def known_to(player):
        return {"me": player.get("me"), "rounds": player.get("rounds")["results"]}

    records = [holder.get(f"rounds/{each['id']}") for each in known_to(holder)["rounds"]]
    records.append(suspended.get(f"rounds/{suspended.view['table']}-1"))
    return {
        "admin": admin,
        "cashier": {"password": cashier_password},
        "account": known_to(holder)
        | {"password": PASSWORD, "cookies": holder.cookies, "token": token}
        | {"limits": holder.get("me/limits"), "repeated": repeated},
        "guest": known_to(visitor) | {"cookies": visitor.cookies},
        "resting": known_to(resting) | {"cookies": resting.cookies},
        "suspended": {"token": suspended.token},
        "friends": [friend.token for friend in friends],
        "share_link": link.removeprefix(site.url),
        "open_rounds": open_rounds,
        "records": records,
    }


def store(checkout, folder, **settings):
    """Saves all but the database, and returns the stopped site."""
    command = (sys.executable, "-B", str(checkout / "manage.py"))
    site = Site(folder, command, PYTHONPATH=str(checkout), PYTHONDONTWRITEBYTECODE="1", **settings)
    sites.set_date(site, sites.STORED_AT)
    site.run("migrate")
    source = site.run("shell", "--no-imports", "-c", "import ledger; print(ledger.__file__)")
    assert Path(source.strip()).is_relative_to(checkout)
    site.run("game", "patient", *PATIENT_RULES)
    site.run("table", "corner", "--game", "patient")
    site.run("populate", "--rounds", 10, "--players", 2)
    try:
        site.serve()
        facts = live_on(site)
    finally:
        site.stop()
    site.run("checkpoint")
    site.run("audit")

    target = sites.STORED / ("postgresql" if settings else "sqlite")
    target.mkdir(parents=True)
    for record in facts.pop("records"):
        (target / f"round-{record['id']}.json").write_text(json.dumps(record) + "\n")
    facts["keys"] = {path.name: path.read_text() for path in (folder / "data").glob("*.key")}
    (target / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    (target / "export.jsonl.gz").write_bytes(gzip.compress(site.run("export").encode()))
    (target / "checkpoints.jsonl").write_text(site.run("export", "--checkpoints"))
    (target / "public-key.pem").write_text(site.run("export", "--public-key"))
    return site


def store_on_sqlite(checkout, folder):
    store(checkout, folder).run("backup", "backup")
    (sites.STORED / "sqlite/backup.gz").write_bytes(gzip.compress((folder / "backup").read_bytes()))


def store_on_postgresql(checkout, folder):
    """As plain SQL without psql's own commands, which any later server takes from any client."""
    server = PostgreSQL()
    try:
        store(checkout, folder, DATABASE_URL=(url := server.new_database()))
        options = ["--inserts", "--no-owner", "--no-privileges"]
        dump = subprocess.check_output([program("pg_dump", "postgresql"), *options, url])
    finally:
        server.remove()
    dump = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump)
    (sites.STORED / "postgresql/dump.sql.gz").write_bytes(gzip.compress(dump))


if __name__ == "__main__":
    for store_on in (store_on_sqlite, store_on_postgresql):
        with TemporaryDirectory() as scratch:
            store_on(Path(sys.argv[1]).resolve(), Path(scratch))
