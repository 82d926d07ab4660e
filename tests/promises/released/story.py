"""What the users of every stored site did on its last day."""

import re

from tests.promises.released.visiting import (
    PASSWORD,
    Browser,
    account,
    guest,
    leave_in_play,
    one_time_code,
    operate,
    play,
)
from tests.support.live import Client


def administrator(site):
    """Signs in to the console, and enrols a second factor."""
    password, browser = site.operator(), Browser(site)
    browser.submit("/admin/login/", username="admin", password=password)
    key = re.search(r"\b[A-Z2-7]{32}\b", browser.open("/admin/second-factor/").text)[0]
    enrolled = browser.submit("/admin/second-factor/", code=one_time_code(site, key))
    assert enrolled.url.endswith("/admin/")
    return browser, {"password": password, "second_factor": key, "cookies": browser.cookies}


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
    operate(console, f"players/{holder.get('me')['id']}/adjust", amount="12.50")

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
