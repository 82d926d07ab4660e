"""A front end on another origin, in a Chromium that blocks third-party cookies."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from starlette.datastructures import Headers

from casino.serving.errors import unavailable
from tests.support import tabs
from tests.support.live import Client, hear
from tests.support.other_site import other_site
from tests.support.services import until
from tests.support.site import ROOT
from tests.support.visitor import DESKTOP, serious_findings

CALL = """async ([url, options]) => {
  try {
    const reply = await fetch(url, options);
    return [reply.status, await reply.json()];
  } catch { return "blocked"; }
}"""
OPEN_SOCKET = """([url, protocols]) => new Promise((resolve) => {
  const socket = new WebSocket(url, protocols);
  socket.onmessage = ({ data }) => resolve([socket.protocol, JSON.parse(data).view.table]);
  socket.onclose = () => resolve("refused");
})"""


@pytest.fixture(scope="module")
def origins():
    with other_site() as allowed, other_site() as other:
        yield {
            "club": f"http://localhost:{allowed}",
            "sibling": f"http://127.0.0.1:{allowed}",
            "stranger": f"http://localhost:{other}",
        }


@pytest.fixture(scope="module")
def site(make_site, origins):
    site = make_site(CASINO_ALLOWED_ORIGINS=f"{origins['club'].upper()}/, {origins['sibling']}")
    site.serve()
    return site


@pytest.fixture
def page(browser, site):
    page = tabs.borrow(browser, base_url=site.url, reduced_motion="reduce")
    page.set_viewport_size(DESKTOP)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setCookieControls", {"enableThirdPartyCookieRestriction": True})
    yield page
    devtools.detach()
    tabs.give_back(page)


def call(page, site, path, token=None, body=None, **options):
    headers = {"Content-Type": "application/json"}
    if token:
        options["headers"] = headers | {"Authorization": f"Bearer {token}"}
    if body:
        options |= {"method": "POST", "body": body if isinstance(body, str) else json.dumps(body)}
    return page.evaluate(CALL, [site.url + path, options])


def open_socket(page, site, table, *protocols):
    return page.evaluate(OPEN_SOCKET, [f"ws://127.0.0.1:{site.port}/ws/tables/{table}", protocols])


def framed(page, origin, url):
    page.goto(f"{origin}/?{urlencode({'frame': url})}")
    return page.frames[1]


def press(frame, name):
    frame.get_by_role("button", name=re.compile(rf"^{name}( [\d.,\s]+)?$")).click()


def play_now(frame):
    press(frame, "Play now")
    frame.wait_for_url("**/tables/*")
    return frame.url.rpartition("/")[2]


def win_a_round(frame, site):
    site.stack("TS 9H QD 8C")
    frame.locator(".circle[data-spot='1']").click()
    press(frame, "Deal")
    press(frame, "Stand")
    frame.locator("[data-play=rebet]:enabled").wait_for()


def me(frame):
    return frame.evaluate(CALL, ["/api/v1/me", {}])[1]


def test_an_allowed_page_plays_by_token_and_reads_refusals(page, site, origins):
    player = site.client().sit()
    path = f"/api/v1/tables/{player.view['table']}/commands"
    page.goto(origins["club"])
    # After the first command, the caller is remembered and Django is not asked.
    for stake in (1000, 2000):
        status, reply = call(page, site, path, player.token, player.command("bet", bets={1: stake}))
        assert (status, reply["view"]["version"]) == (200, player.look()["version"])
    refusals = [
        call(page, site, path, player.token, player.command("stand")),
        call(page, site, path, "0" * 40, player.command("deal")),
        call(page, site, path, player.token, "x" * 70_000),
        call(page, site, "/api/v1/nothing", player.token),
    ]
    assert [status for status, reply in refusals if "error" in reply] == [409, 401, 413, 404]
    page.goto(origins["stranger"])
    assert call(page, site, path, player.token, player.command("deal")) == "blocked"
    assert player.look()["phase"] == "betting"


def test_a_remembered_caller_gets_the_headers_of_each_calls_own_origin(site, origins):
    player = site.client().sit()
    for name in ("club", "club", "stranger", "sibling"):
        player.headers["Origin"] = origins[name]
        reply = player.call("POST", f"tables/{player.view['table']}/commands", {})
        expected = None if name == "stranger" else origins[name]
        assert reply.headers.get("Access-Control-Allow-Origin") == expected


def test_no_origin_may_call_the_console_or_the_operators_api(page, site, origins):
    page.goto(origins["club"])
    assert call(page, site, "/api/v1/games")[0] == 200
    for path in ("/api/v1/operator/feed", "/admin/login/", "/lobby"):
        reply = site.client().http.get(site.url + path, headers={"Origin": origins["club"]})
        assert "Access-Control-Allow-Origin" not in reply.headers
    assert call(page, site, "/api/v1/operator/feed", "key") == "blocked"


@pytest.mark.parametrize(("method", "status"), [("POST", 503), ("OPTIONS", 200)])
def test_a_refusal_before_django_can_be_read_and_its_preflight_passes(settings, method, status):
    settings.ALLOWED_ORIGINS = settings.CORS_ALLOWED_ORIGINS = ["https://club.example"]
    settings.CORS_URLS_REGEX = "/api/"
    asked = {"Origin": "https://club.example", "Access-Control-Request-Method": "POST"}
    scope = {"type": "http", "method": method, "path": "/api/v1/me", "query_string": b""}
    sent = []

    async def send(message):
        sent.append(message)

    with ThreadPoolExecutor() as thread:  # Playwright may be running a loop in this one.
        answering = unavailable()(scope | {"headers": Headers(asked).raw}, None, send)
        thread.submit(asyncio.run, answering).result()
    headers = Headers(raw=sent[0]["headers"])
    assert (sent[0]["status"], headers["access-control-allow-origin"]) == (status, asked["Origin"])
    assert "retry-after" in headers["access-control-expose-headers"]


def test_a_socket_takes_a_token_as_a_subprotocol_from_allowed_pages_only(page, site, origins):
    player = site.client().sit()
    table = player.view["table"]
    page.goto(origins["club"])
    assert open_socket(page, site, table, "bearer", player.token) == ["bearer", table]
    assert open_socket(page, site, table, "bearer", "0" * 40) == "refused"
    assert open_socket(page, site, table, "bearer") == "refused"
    page.goto(origins["stranger"])
    assert open_socket(page, site, table, "bearer", player.token) == "refused"


def test_the_example_in_the_docs_draws_a_table(page, site, origins):
    [example] = re.findall(
        r"```js\n(.*?)```", (ROOT / "docs/integrate/players-api.md").read_text(), re.DOTALL
    )
    page.goto(origins["club"])
    script = f"""([site, token]) => new Promise((draw, fail) => (async () => {{
      {example}; socket.onclose = fail;
    }})().catch(fail))"""
    assert page.evaluate(script, [site.url, site.client().token])["phase"] == "betting"


def test_a_socket_takes_a_bearer_header(site):
    player = site.client().sit()
    player.headers = {"Authorization": f"bearer  {player.token}"}
    with player.socket() as socket:
        assert hear(socket)["view"]["table"] == player.view["table"]


def test_an_allowed_page_cannot_use_the_players_cookie(page, site, origins):
    page.goto(site.url)
    table = play_now(page)
    assert open_socket(page, site, table) == ["", table]
    page.goto(origins["sibling"])  # The browser does send the cookie from here.
    assert open_socket(page, site, table) == "refused"
    assert call(page, site, "/api/v1/me", credentials="include") == "blocked"


def test_a_proxys_own_bearer_header_does_not_displace_the_cookie(page, site):
    page.goto(site.url)
    play_now(page)
    assert call(page, site, "/api/v1/me", "eyJhbGciOi.eyJzdWIi.c2ln")[1]["id"] == me(page)["id"]
    assert call(page, site, "/api/v1/me", "0" * 40)[0] == 401


def test_a_framed_player_plays_replays_and_signs_out_apart_from_the_one_in_a_tab(
    page, site, origins
):
    page.goto(site.url)
    play_now(page)
    in_tab = me(page)["id"]
    assert {each["sameSite"] for each in page.context.cookies()} == {"Lax"}
    frame = framed(page, origins["club"], site.url)
    # This shows that the browser does block third-party cookies.
    assert "probe" not in frame.evaluate(
        "document.cookie = 'probe=1; SameSite=None; Secure', document.cookie"
    )
    play_now(frame)
    win_a_round(frame, site)
    assert me(frame)["id"] != in_tab
    frame.locator("#last-replay").click()
    expect(frame.locator("#caption")).not_to_be_empty()
    for path in ("/history", "/account/limits", "/account"):
        frame.goto(site.url + path)
        assert frame.url == site.url + path
        frame.locator(".site-menu").wait_for()
    frame.locator(".site-menu summary").click()
    press(frame, "Sign out")
    frame.wait_for_url("**/logout")
    frame.locator("main form button").first.click()
    frame.locator(".site-sign-in").wait_for()
    page.goto(site.url)
    assert me(page)["id"] == in_tab


def test_a_frame_on_the_same_site_keeps_ordinary_cookies(page, site, origins):
    frame = framed(page, origins["sibling"], site.url)
    table = play_now(frame)
    assert open_socket(frame, site, table) == ["", table]
    assert {each["sameSite"] for each in page.context.cookies()} == {"Lax"}


@pytest.mark.parametrize(
    ("name", "path"), [("stranger", "/"), ("club", "/admin/login/"), ("sibling", "/admin/login/")]
)
def test_strangers_frame_nothing_and_nobody_frames_the_console(page, site, origins, name, path):
    assert framed(page, origins[name], site.url + path).url.startswith("chrome-error:")


@pytest.mark.slow
def test_a_site_that_allows_no_origin_is_unchanged(client, db):
    asked = {
        "Origin": "https://a.example",
        "Sec-Fetch-Dest": "iframe",
        "Sec-Fetch-Site": "cross-site",
    }
    home = client.get("/", headers=asked)
    assert "frame-ancestors 'none'" in home["Content-Security-Policy"]
    assert {cookie["samesite"] for cookie in home.cookies.values()} == {"Lax"}
    games = client.get("/api/v1/games", headers=asked)
    assert "Access-Control-Allow-Origin" not in games
    assert "origin" not in games["Vary"].lower()


@pytest.fixture(scope="module")
def club(site):
    club = Client(site.port, "")
    scopes = "players,transfers,protection:write,rounds:void"
    key = site.run("key", "club", "--scopes", scopes).strip()
    club.headers = {"Authorization": f"Bearer {key}"}
    return club


@pytest.fixture(scope="module")
def launch_url(club):
    """Gives a new link for one of the club's players, as the club's server would."""

    def link_for(name, **choices):
        path = f"operator/players/{name}"
        club.call("PUT", path, {"name": name}).raise_for_status()
        club.call("POST", f"{path}/transfers", {"id": name, "amount": 50_000}).raise_for_status()
        return club.call("POST", f"{path}/sessions", {"game": "classic"} | choices).json()[
            "launch_url"
        ]

    return link_for


def test_a_launch_link_in_a_frame_leads_to_a_playable_table(page, site, origins, launch_url):
    link = launch_url("Ann")
    # A page that may not frame the link does not use it up.
    assert framed(page, origins["stranger"], link).url.startswith("chrome-error:")
    frame = framed(page, origins["club"], link)
    frame.wait_for_url("**/tables/*")
    win_a_round(frame, site)
    assert me(frame)["name"] == "Ann"
    assert me(frame)["balance"] > 50_000
    page.reload()  # The club's page still holds the used link.
    page.frames[1].wait_for_url("**/tables/*")
    frame = framed(page, origins["club"], launch_url("Bob"))
    frame.wait_for_url("**/tables/*")
    assert me(frame)["name"] == "Bob"


def test_a_link_signs_in_within_a_frame_that_another_site_frames(page, site, origins, launch_url):
    inner = f"{origins['sibling']}/?{urlencode({'frame': launch_url('Cyd')})}"
    [frame] = framed(page, origins["club"], inner).child_frames
    frame.wait_for_url("**/tables/*")
    win_a_round(frame, site)
    assert me(frame)["name"] == "Cyd"
    assert "round.ended" in [each["type"] for each in heard(frame.parent_frame, 4)]
    assert page.evaluate("heard") == []


def heard(parent, count):
    until(lambda: parent.evaluate("heard.length") >= count)
    return parent.evaluate("heard")


def test_a_frame_shows_the_table_alone_tells_its_parent_and_leads_back(
    page, site, origins, club, launch_url
):
    shop = f"{origins['club']}/shop?for=chips"
    frame = framed(page, origins["club"], launch_url("Dee", return_url=shop))
    frame.wait_for_url("**/tables/*")
    table = frame.url
    expect(frame.locator(".site-header a:not(.site-skip)")).to_have_text(["History", "Limits"])
    win_a_round(frame, site)
    player, balance = me(frame)["id"], me(frame)["balance"]
    bet = balance - 50_000
    everything = {"id": "Dee out", "amount": -balance}
    club.call("POST", "operator/players/Dee/transfers", everything).raise_for_status()
    told = [
        {"type": "balance", "balance": 50_000, "held": 0},
        {"type": "balance", "balance": 50_000 - bet, "held": bet},
        {"type": "round.ended", "id": f"{table.rpartition('/')[2]}-1", "voided": False, "net": bet},
        {"type": "balance", "balance": balance, "held": 0},
        {"type": "balance", "balance": 0, "held": 0},
        {"type": "out_of_chips", "balance": 0, "min_bet": 100},
    ]
    assert heard(page, 6) == [{"source": "vingt-et-un", "player": player} | each for each in told]
    page.set_viewport_size({"width": 320, "height": 640})
    for name in ("Limits", "History"):
        expect(frame.locator("#session-clock")).to_be_in_viewport(ratio=1)
        frame.get_by_role("link", name=name).click()
        frame.get_by_role("link", name="Back to the table").click()
        frame.wait_for_url(table)
    way_out = frame.get_by_role("link", name="Back to localhost")
    way_out.wait_for()
    expect(frame.locator("#way-out")).to_have_css("border-top-width", "0px")
    assert serious_findings(frame) == []
    way_out.click()
    page.wait_for_url(shop)


def test_a_parent_hears_of_a_void_and_nobody_who_is_stopped_is_sent_for_chips(
    page, site, origins, club, launch_url
):
    def ask(method, path, **body):
        club.call(method, f"operator/{path}", body).raise_for_status()

    frame = framed(page, origins["club"], launch_url("Eve", return_url=origins["club"]))
    frame.wait_for_url("**/tables/*")
    site.stack("TS 9H QD 8C")
    frame.locator(".circle[data-spot='1']").click()
    press(frame, "Deal")
    frame.locator("[data-play=stand]:enabled").wait_for()
    round = f"{frame.url.rpartition('/')[2]}-1"
    ask("POST", f"rounds/{round}/void", reason="A misdeal")
    ending = {"type": "round.ended", "id": round, "voided": True, "net": 0}
    assert heard(page, 4)[2].items() >= ending.items()

    ask("POST", "players/Eve/transfers", id="Eve out", amount=-50_000)
    assert heard(page, 6)[5]["type"] == "out_of_chips"
    expect(frame.locator("#way-out")).to_be_visible()
    ask("PUT", "players/Eve/break", until=(datetime.now(UTC) + timedelta(days=2)).isoformat())
    for _ in ("as it begins", "on a later visit"):
        expect(frame.locator("#stopped")).to_contain_text("break")
        expect(frame.locator("#way-out")).to_be_hidden()
        frame.goto(frame.url)
    frame.evaluate("parent.postMessage({ type: 'last' }, '*')")
    until(lambda: page.evaluate("heard.at(-1).type") == "last")
    assert [each["type"] for each in page.evaluate("heard")].count("out_of_chips") == 1


def test_a_suspension_takes_the_way_to_more_chips_off_the_felt(page, origins, club, launch_url):
    link = launch_url("Fay", return_url=origins["club"])
    club.call("POST", "operator/players/Fay/transfers", {"id": "Fay out", "amount": -50_000})
    frame = framed(page, origins["club"], link)
    frame.locator("#way-out").wait_for()
    frame.locator("body[data-link=online]").wait_for()
    suspension = {"suspended": True, "seen": 0, "reason": "Under review"}
    club.call("PUT", "operator/players/Fay/suspended", suspension).raise_for_status()
    frame.locator(".notice[data-link=suspended]").wait_for()
    expect(frame.locator("#way-out")).to_be_hidden()


def test_a_parent_hears_nothing_of_the_sites_own_players(page, site, origins):
    frame = framed(page, origins["club"], site.url)
    play_now(frame)
    win_a_round(frame, site)
    frame.evaluate("parent.postMessage('last', '*')")
    assert heard(page, 1) == ["last"]
