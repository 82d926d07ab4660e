"""Whatever happens to the page, the socket or the server, the player gets the same hand back."""

import json

from playwright.sync_api import expect

from tests.support.rollbacks import copy_sqlite
from tests.support.services import kill_tree

OFFLINE = "You are offline. Reconnecting…"
FETCHED_ON_WAKING = """() => {
  const [fetched, usual] = [[], fetch];
  window.fetch = (address, options) => fetched.push(address) && usual(address, options);
  document.dispatchEvent(new Event("visibilitychange"));
  return fetched.filter((address) => String(address).startsWith("/api/v1/tables/"));
}"""


def play_elsewhere(guest, move):
    token = next(c["value"] for c in guest.context.cookies() if c["name"] == "csrftoken")
    version = guest.api(f"tables/{guest.table}")["version"]
    guest.context.request.post(
        f"/api/v1/tables/{guest.table}/commands",
        data={"id": f"elsewhere-{version}", "version": version, "type": move},
        headers={"X-CSRFToken": token},
    )


def test_a_reload_and_a_second_tab_show_the_same_hand(guest):
    guest.deal("5S 9H 6D 8C 2H 7C")
    guest.click("Hit")
    guest.sees(".seat .total", "13")
    first = guest.page
    guest.page = guest.new_tab()
    guest.page.goto(first.url)
    first.reload()
    assert guest.cards() == "9H ?? 5S 6D 2H"
    guest.click("Hit", "Stand")
    expect(first.locator(".result")).to_have_text("You win 10")


def test_a_command_whose_answer_is_lost_is_sent_again_under_its_id_and_acts_once(visit):
    guest, hits = visit(), []

    def relay(socket):
        server = socket.connect_to_server()

        def to_server(text):
            command = json.loads(text)
            if command["type"] == "hit":
                hits.append(command)
            if command["type"] == "hit" and len(hits) == 1:
                error = {"code": "unavailable", "message": "Send it again."}
                socket.send(json.dumps({"id": command["id"], "error": error}))
            else:
                server.send(text)

        def to_page(text):
            if len(hits) == 2 and json.loads(text).get("id") == hits[0]["id"]:
                socket.close(code=1013)
            else:
                socket.send(text)

        socket.on_message(to_server)
        server.on_message(to_page)

    guest.page.route_web_socket("**/ws/**", relay)
    guest.play_now().deal("5S 9H 6D 8C 2H 7C")
    guest.click("Hit", "Stand")
    guest.sees(".result", "You lose 10")
    assert guest.cards() == "9H 8C 5S 6D 2H"
    assert hits == [hits[0]] * max(len(hits), 3)  # A slow answer makes the page send it yet again.


def test_a_socket_that_dies_in_silence_is_noticed_after_a_while_and_when_the_tab_wakes(visit):
    guest, sockets, dead = visit(), [], []

    def relay(socket):
        sockets.append(socket)
        socket.connect_to_server().on_message(lambda text: socket in dead or socket.send(text))

    guest.page.clock.install()
    guest.page.route_web_socket("**/ws/**", relay)
    guest.play_now().deal("5S 9H 6D 8C 2H 7C")
    guest.sees(".seat .total", "11")
    dead.extend(sockets)
    play_elsewhere(guest, "hit")
    guest.page.clock.fast_forward(15_000)
    guest.sees(".seat .total", "13")

    dead.extend(sockets)
    play_elsewhere(guest, "hit")
    assert guest.page.evaluate(FETCHED_ON_WAKING) == [f"/api/v1/tables/{guest.table}"]
    guest.sees(".seat .total", "20")


def test_the_page_says_when_it_is_offline_and_shows_a_round_that_ended_meanwhile(guest):
    guest.deal("TS 9H TD 8C")
    guest.sees("#prompt", "Your turn: 20 against 9")
    guest.context.set_offline(True)
    expect(guest.page.get_by_text(OFFLINE)).to_be_visible()
    play_elsewhere(guest, "stand")
    guest.context.set_offline(False)
    guest.sees(".result", "You win 10")
    guest.sees("#header-balance", "1,010")
    guest.sees("#session-net", "+10")
    expect(guest.page.get_by_text(OFFLINE)).to_be_hidden()
    guest.excuse_failed_connections()


def test_a_move_made_while_the_server_restarts_is_played_when_it_is_back(guest, site):
    guest.deal("5S 9H 6D 8C 9C")
    guest.sees("#prompt", "Your turn: 11 against 9")
    kill_tree(site.server)
    expect(guest.page.get_by_text(OFFLINE)).to_be_visible()
    guest.click("Hit")
    site.serve()
    guest.click("Stand")
    guest.sees(".result", "You win 10")
    guest.excuse_failed_connections()


def test_signing_out_in_another_tab_closes_the_table(guest):
    expect(guest.page.locator("body")).to_have_attribute("data-link", "online")
    other = guest.new_tab()
    other.goto("/logout")
    other.get_by_role("main").get_by_role("button").click()
    expect(guest.page.get_by_text("You have been signed out.")).to_be_visible()
    expect(guest.control("Bet")).to_be_disabled()
    # The page asks whether a new session has begun, and Chromium logs the refusal.
    guest.page.close()
    guest.excuse_failed_connections()
    guest.errors[:] = [error for error in guest.errors if "status of 401" not in error]


def test_an_open_page_follows_a_database_that_went_back(guest, tmp_path):
    database = guest.site.folder / "data/casino.sqlite3"
    guest.deal("5S 9H 6D 8C 2H 7C")
    guest.sees(".seat .total", "11")
    copy_sqlite(database, tmp_path / "backup")
    guest.click("Stand")
    guest.sees(".result", "You lose 10")
    copy_sqlite(tmp_path / "backup", database)
    guest.sees(".result", "Round void: stakes returned")
    guest.deal("TS 9H TD 8C")
    guest.sees(".seat .total", "20")
    assert guest.api("me")["balance"] == 99_000
