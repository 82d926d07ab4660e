"""What an operator does reaches the open table, and the console's pages draw."""

from playwright.sync_api import expect


def operate(site, call, first=""):
    imports = "from tables.writing import cashier, operating"
    site.run("shell", "-c", f"{imports}; {first}operating.{call}")


def test_a_void_a_pause_and_new_rules_show_at_once_and_the_void_verifies(guest, site):
    table = guest.table
    guest.click("Bet")
    guest.sees("#header-balance", "990")
    operate(site, f"void_round('{table}', 1, None, 'test')")
    guest.sees(".result", "Round void: stakes returned")
    guest.sees("#reasons", "Reason for the void: “test”")
    guest.sees("#header-balance", "1,000")

    gift = f"cashier.adjust({guest.api('me')['id']}, 2500, None, 'test', None); "
    operate(site, f"set_table_paused('{table}', True, None, '<i>Ill</i>')", first=gift)
    guest.sees("#prompt", "This table is paused.")
    expect(guest.page.locator("#reasons")).to_contain_text("Reason for the pause: “<i>Ill</i>”")
    guest.sees("#header-balance", "1,025")
    guest.sees("#session-net", "0")
    expect(guest.page.locator(".control:enabled, .circle:enabled")).to_have_count(0)
    rules = ["surrender=true", "resplit_aces=true", "min_bet=3000", "max_bet=500000"]
    site.run("game", "classic", *rules)
    operate(site, f"set_table_paused('{table}', False, None, 'test')")
    guest.sees(".placard-limits", "Bets 30 to 5,000")
    expect(guest.page.locator("#reasons")).not_to_contain_text("pause")
    expect(guest.page.locator(".placard")).not_to_contain_text("Aces")  # Two hands leave no room.
    expect(guest.control("Surrender")).to_be_visible()
    expect(guest.control("Bet")).to_have_accessible_name("Bet 30")

    guest.open_replay()
    guest.click("Verify")
    guest.sees(".verdict", "Verified: this round was dealt, played and paid by the rules.")


def test_a_round_that_reopened_under_new_rules_is_no_false_alarm(visit, site):
    away, back = visit().join("vegas", "Away"), visit().join("vegas", "Back")
    for visitor in (away, back):
        visitor.page.goto("/fairness")
    site.run("game", "vegas", "bet_seconds=600", "turn_seconds=600", "spots_per_player=2")
    bot = site.client()
    bot.look("vegas")
    bot.send("bet", bets={"7": 100})
    back.page.goto("/tables/vegas")
    back.click("Bet")
    back.sees(".amount", ["10", "1"])
    operate(site, "void_round('vegas', 1, None, 'test')")
    for visitor, verdict in [(back, "fair"), (away, "partly")]:
        visitor.page.goto("/rounds/vegas-1")
        visitor.click("Verify")
        expect(visitor.page.locator("#proof")).to_have_attribute("data-verdict", verdict)


def test_an_operator_sees_a_still_of_a_live_hand_and_the_embedded_replay(visit, site):
    site.stack("TS 9H 9D 8C")
    player = site.client().sit("vegas")
    table = player.deal()["view"]["table"]
    operator, password = visit(), site.operator()
    page = operator.page
    page.goto("/admin/")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(password)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.goto(f"/tables/{table}/still")
    assert operator.cards() == "9H ?? TS 9D"
    player.send("stand")
    page.goto(f"/rounds/{table}-1?embed=1")
    operator.sees(".result", "Net +10")
