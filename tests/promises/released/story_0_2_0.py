"""What release 0.2.0 added to the stored site: earlier days, rooms and an operator's program."""

import re
from datetime import timedelta

from tests.promises.released import sites, story
from tests.promises.released.console_lists import who_did_what
from tests.promises.released.receiver import Receiver
from tests.promises.released.visiting import (
    Browser,
    Program,
    deal_in_room,
    finish_round,
    leave_in_play,
    operate,
    play,
    play_room_out,
)
from tests.support.alert_receiver import AlertReceiver
from tests.support.live import Client
from tests.support.services import until

AGE = timedelta(days=4)
SCOPES = "players,transfers,feed,protection:read,protection:write,rounds:read,reports:read"
# It prints the tables that the story must fill and did not.
EMPTY_TABLES = """
from django.apps import apps
names = '''ledger.Pack ledger.Transfer tables.GameRollup tables.PlayerRollup tables.CashierRollup
    proof.StoredMark integration.Delivery'''.split()
wanted = [*map(apps.get_model, names), *apps.get_app_config("console").get_models()]
print(*[model.__name__ for model in wanted if not model.objects.exists()])
"""


def live_for_days(site, last_day):
    """Returns what the site's users know after its last day."""
    first_day = last_day - AGE
    with Receiver() as receiver, AlertReceiver() as alerts:
        site.environment["CASINO_ALERT_URL"] = alerts.url
        shop, retired = make_a_key(site, "shop"), make_a_key(site, "retired")
        receiver.secret = site.run("webhook", receiver.url).strip()
        try:
            site.serve()
            known = open_the_shop(site, shop, retired)
            until(lambda: len(receiver.taken) == len(feed_of(shop)["results"]))
            site.stop()

            receiver.is_up = False
            sites.set_date(site, last_day - timedelta(days=2))
            site.run("populate", "--rounds", 4, "--players", 1)
            site.serve()
            known["ended_room"] = hold_a_tournament(site)
            known["closed"] = come_and_go(site, shop)
            play(Client(site.port, known["outside"]["token"]).sit("patient"), 1)
            site.stop()

            sites.set_date(site, last_day)
            site.run("migrate")  # It rolls up the past days, as a running site does each minute.
            site.run("pack", "--older-than", 1)
            site.serve()
            facts = story.live_on(site)
            console = Browser(site, facts["admin"]["cookies"])
            facts["records"] += known.pop("records")
            facts |= known | protect(site, console, shop) | run_the_floor(site, console, facts)
            facts["tournament"] = start_a_tournament(site)
            revoke(console, retired)
            until(lambda: "Webhook down" in alerts.titles())
            see_to_the_webhook(console)
            feed = feed_of(shop)
            facts |= {
                "api_keys": {"working": shop.token, "revoked": retired.token},
                "feed": feed,
                "webhook": {"id": 1, "url": receiver.url, "secret": receiver.secret}
                | {"waiting": [i["id"] for i in feed["results"] if i["id"] not in receiver.taken]},
                "reports": reports(shop, console, first_day, last_day - timedelta(days=1)),
                "who_did_what": who_did_what(console),
            }
            facts["outside"]["player"] = shop.do("GET", "players/ann")
        finally:
            site.stop()
            del site.environment["CASINO_ALERT_URL"]
    assert all(facts["who_did_what"].values())
    return facts


def make_a_key(site, name):
    return Program(site, site.run("key", name, "--scopes", SCOPES).strip())


def feed_of(shop):
    return shop.do("GET", "feed?limit=1000")


def bring(program, outside_id):
    """Makes and funds an outside player. Returns their session, and the transfer."""
    program.do("PUT", f"players/{outside_id}")
    session = program.do("POST", f"players/{outside_id}/sessions", game="patient")
    return session, transfer(program, outside_id, f"{outside_id}-in", 50_000)


def transfer(program, outside_id, transfer_id, amount):
    return program.do("POST", f"players/{outside_id}/transfers", id=transfer_id, amount=amount)


def open_the_shop(site, shop, retired):
    """The key that is later revoked makes the first transfer. All of this ends up in packs."""
    retired.do("PUT", "players/ann", name="Anne")
    paid_in = transfer(retired, "ann", "ann-in", 50_000)
    shop.do("PUT", "players/ann", name="Ann")
    token = shop.do("POST", "players/ann/sessions", game="patient")["token"]
    ann = Client(site.port, token).sit("patient")
    repeated = {"command": ann.command("bet", bets={"1": 1000})}
    path = f"tables/{ann.view['table']}/commands"
    repeated["events"] = ann.call("POST", path, repeated["command"]).json()["events"]
    ann.look()
    play(ann, 2)
    paid_out = transfer(shop, "ann", "ann-out", -1250)
    records = [ann.get(f"rounds/{each['id']}") for each in ann.get("rounds")["results"]]
    bring(retired, "barred")
    retired.protect("barred", "suspended", suspended=True)
    return {
        "outside": {"token": token, "transfers": [paid_in, paid_out], "repeated": repeated}
        | {"packed_rounds": [record["id"] for record in records]},
        "records": records,
    }


def make_a_room(site, rounds):
    members = [Client(site.port, token) for token in site.run("tokens", 3).split()]
    terms = {"game": "patient", "chips": 50_000, "rounds": rounds}
    room = members[0].call("POST", "rooms", terms).json()
    for member in members[1:]:
        joining = member.call("POST", f"rooms/{room['id']}/join", {"invite": room["invite"]})
        joining.raise_for_status()
    members[0].call("POST", f"rooms/{room['id']}/start", {}).raise_for_status()
    return room["id"], members


def hold_a_tournament(site):
    room, members = make_a_room(site, rounds=2)
    return {"view": play_room_out(room, members), "host": members[0].token}


def start_a_tournament(site):
    """Plays a round, and stops at a decision in a later one."""
    room, members = make_a_room(site, rounds=4)
    deal_in_room(room, members)
    finish_round(*members)
    while members[0].look()["phase"] != "playing":
        finish_round(*members)
        deal_in_room(room, members)
    return {
        "view": members[0].get(f"rooms/{room}"),
        "members": [member.token for member in members],
        "open_round": members[0].view,
    }


def come_and_go(site, shop):
    """An outside player closes their account, and leaves chips in it."""
    session, paid_in = bring(shop, "gone")
    browser = Browser(site)
    browser.submit(session["launch_url"].removeprefix(site.url))
    play(browser.sit("patient"), 1)
    balance = browser.get("me")["balance"]
    assert browser.submit("/account/close", confirm="on").history
    return {"transfer": paid_in, "balance": balance, "token": session["token"]}


def protect(site, console, shop):
    """Staff and a key each set a limit of 20 chips a day, and then a looser one that must wait."""
    by_staff = Client(site.port, site.run("tokens", 1).strip())
    for chips in (20, 90):
        path = f"players/{by_staff.get('me')['id']}/limits"
        operate(console, path, f"Asked for {chips} chips", daily_stake=chips, daily_loss=300)
    session, _ = bring(shop, "careful")
    for cents in (2000, 9000):
        shop.protect("careful", "limits", daily_stake=cents, daily_loss=30_000)
    by_key = Client(site.port, session["token"])
    return {
        "limited": [
            {"token": each.token, "limits": each.get("me/limits")} for each in (by_staff, by_key)
        ],
        "protection": {
            name: shop.do("GET", f"players/{name}/protection") for name in ("careful", "barred")
        },
    }


def run_the_floor(site, console, facts):
    """Staff void a dealt round, ask for large adjustments and help a player."""
    player = Client(site.port, site.run("tokens", 1).strip()).sit("patient")
    dealt = leave_in_play(player)
    voided = f"{dealt['table']}-{dealt['round']}"
    operate(console, f"rounds/{voided}/void", "The cards were disputed")
    facts["records"].append(player.get(f"rounds/{voided}"))

    cashier, adjust = Browser(site), f"players/{player.get('me')['id']}/adjust"
    cashier.submit("/admin/login/", username="cashier", password=facts["cashier"]["password"])
    for number, decision in enumerate(["approve", "refuse"], 1):
        operate(cashier, adjust, f"Prize {number}", amount=20_000)
        operate(console, f"approvals/{number}/{decision}", f"We {decision} the prize")
    operate(cashier, adjust, "A prize that waits", amount=15_000)

    holder = f"players/{facts['account']['me']['id']}"
    operate(console, f"{holder}/note", "She wrote to us")
    console.submit(f"/admin/{holder}/reset-link/", reason="She lost her password")
    console.submit("/admin/audits/start/", "/admin/audits/").raise_for_status()
    until(lambda: "passed" in console.open("/admin/significant/?kind=audits").text, 300)
    return {
        "disputed": {"token": player.token, "me": player.get("me"), "round": voided},
        "waiting_request": {"id": 3, "amount": 1_500_000},
    }


def revoke(console, key):
    number = re.search(r"key (\d+): retired", console.open("/admin/significant/?kind=keys").text)[1]
    operate(console, f"api-keys/{number}/revoke", "It was replaced")
    assert key.call("GET", "players/ann").status_code == 401


def see_to_the_webhook(console):
    form = console.open("/admin/alarms/acknowledge/").text
    alarms = re.findall(r'name="alarms" value="(\d+)"', form)
    operate(console, "alarms/acknowledge", "The shop is being repaired", alarms=alarms)
    operate(console, "webhooks/1/resend", "The shop may be back")


def reports(shop, console, first, last):
    """By their addresses. They cover only past days, which later play cannot change."""
    days, groupings = f"first={first:%F}&last={last:%F}", ("day", "game", "table", "player")
    calls = [f"statement?{days}", *[f"report?by={by}&{days}" for by in groupings]]
    files = [f"/admin/reports/{by}.csv?{days}" for by in groupings]
    return {
        "api": {path: shop.do("GET", path) for path in calls},
        "files": {path: console.open(path).content.decode("utf-8-sig") for path in files},
    }
