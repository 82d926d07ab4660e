"""What must still hold at every stored site, wherever it now runs."""

from tests.promises.released.visiting import Browser, finish_round, one_time_code
from tests.support.live import Client


def refusal_of_a_bet(player, cents):
    return player.sit("patient").send("bet", bets={"1": cents}).get("error", {}).get("code")


def as_known(now, before):
    """`now`, without the fields that later releases have added at any depth."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {name: as_known(now[name], before[name]) for name in before if name in now}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return list(map(as_known, now, before))
    return now


def assert_unchanged(now, before):
    assert as_known(now, before) == before


def is_as_it_was(player, known):
    """Later releases may add fields."""
    rounds = player.get("rounds")["results"]
    pairs = [(player.get("me"), known["me"]), *zip(rounds, known["rounds"], strict=True)]
    return all(now.items() >= before.items() for now, before in pairs)


def the_account_opens_by_cookie_token_and_password(site, facts):
    account, returning = facts["account"], Browser(site)
    returning.submit("/login", username="amélie", password=account["password"])
    for player in (
        Browser(site, account["cookies"]),
        Client(site.port, account["token"]),
        returning,
    ):
        assert is_as_it_was(player, account)


def a_command_sent_again_is_answered_as_before(site, facts):
    player, sent = Client(site.port, facts["account"]["token"]), facts["account"]["repeated"]
    path = f"tables/{player.sit('patient').view['table']}/commands"
    reply = player.call("POST", path, sent["command"]).json()
    assert (reply["events"], reply["view"]["you"]["held"]) == (sent["events"], 0)


def a_limit_holds_while_its_loosening_waits(site, facts):
    player = Client(site.port, facts["account"]["token"])
    assert_unchanged(player.get("me/limits"), facts["account"]["limits"])
    # The limit is 50 chips a day, and 30 were staked before the site was stored.
    assert [refusal_of_a_bet(player, cents) for cents in (2100, 2000)] == ["limit_reached", None]
    assert "error" not in player.send("bet", bets={})


def a_break_and_a_suspension_hold(site, facts):
    resting = Browser(site, facts["resting"]["cookies"])
    resting.open("/")
    assert is_as_it_was(resting, facts["resting"])
    assert refusal_of_a_bet(resting, 100) == "excluded"
    assert refusal_of_a_bet(Client(site.port, facts["suspended"]["token"]), 100) == "excluded"
    cookies = facts["resting"]["cookies"].items()
    signed_out = Browser(site, [each for each in cookies if each[0].startswith("played_here")])
    assert "is on a break until" in signed_out.submit("/play", "/").text


def a_share_link_opens_its_round_until_it_is_revoked(site, facts):
    stranger, link = Browser(site), facts["share_link"]
    assert stranger.open(link).status_code == 200
    replay = link.partition("?")[0]
    assert stranger.open(replay).status_code == 404
    owner, revoke = Browser(site, facts["guest"]["cookies"]), f"{replay}/share/revoke"
    assert f'href="{replay}"' in owner.open("/account").text
    owner.submit(revoke, "/account")
    assert stranger.open(link).status_code == 404


def staff_keep_their_session_second_factor_and_rights(site, facts):
    admin, console, cashier = facts["admin"], Browser(site), Browser(site)
    is_signed_out = "/admin/login/" in Browser(site, admin["cookies"]).open("/admin/staff/").url
    assert is_signed_out == site.restored
    asked = console.submit("/admin/login/", username="admin", password=admin["password"])
    assert "/admin/second-factor/" in asked.url
    assert admin["second_factor"] not in asked.text
    console.submit("/admin/second-factor/", code=one_time_code(site, admin["second_factor"]))
    assert "cashier" in console.open("/admin/staff/").text
    cashier.submit("/admin/login/", username="cashier", password=facts["cashier"]["password"])
    adjusting = cashier.open(f"/admin/players/{facts['account']['me']['id']}/adjust/")
    assert "Adjust the balance of Amélie" in adjusting.text
    assert cashier.open("/admin/staff/").status_code == 403
    assert "Amélie" in cashier.open("/admin/players/?q=AMELIE").text
    assert cashier.open("/admin/games/").status_code == 200


def a_newcomer_gets_a_new_id_and_plays(site, facts):
    newcomer = Browser(site)
    newcomer.submit("/play", "/")
    assert newcomer.get("me")["id"] > facts["resting"]["me"]["id"]
    assert "error" not in newcomer.sit().deal()
    finish_round(newcomer)
    assert len(newcomer.get("rounds")["results"]) == 1


CHECKS = [
    the_account_opens_by_cookie_token_and_password,
    a_command_sent_again_is_answered_as_before,
    a_limit_holds_while_its_loosening_waits,
    a_break_and_a_suspension_hold,
    a_share_link_opens_its_round_until_it_is_revoked,
    staff_keep_their_session_second_factor_and_rights,
    a_newcomer_gets_a_new_id_and_plays,
]


def stored_events(export):
    return {line for line in export.splitlines() if line.startswith('{"stream"')}


def the_mark_is_used_or_set_aside(site):
    """Only a change in the checks, or a restore, is a reason to audit everything again."""
    used = f"new events since the clean audit of {site.facts['marked_at']}"
    allowed = [
        "because the site has been restored" if site.restored else used,
        "because another release left the mark",
    ]
    result = site.run("audit", "--new")
    assert any(each in result for each in allowed), result


def the_books_hold(site):
    """Against the checkpoints that an auditor kept, and with no stored event changed."""
    release, database = site.release, site.stored_on
    before = stored_events(release.unpacked(database, "export.jsonl").decode())
    if "marked_at" in site.facts:
        the_mark_is_used_or_set_aside(site)  # The complete audit would replace it.
    site.run("checkpoint")
    site.run("audit", *release.kept_by_an_auditor(database))
    assert len(before) > 300
    assert before < stored_events(site.run("export"))
