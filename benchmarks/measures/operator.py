"""Each call of the operator's API, as a multiple of a player's plain read in the same run."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from statistics import median

from benchmarks.ledgers import Ledgers

TURNS = 100
_PLAIN_READ = "a player's GET /api/v1/me"


def _calls(turn: int) -> dict[str, tuple[str, str, object]]:
    """One turn's calls in order: a method, a path and a body. To measure a route, add a row."""
    player = f"players/user-{turn}"
    return {
        "make a player": ("PUT", player, {"name": f"User {turn}"}),
        "rename a player": ("PUT", player, {"name": f"Client {turn}"}),
        "read a player": ("GET", player, None),
        "first session": ("POST", f"{player}/sessions", {"game": "classic"}),
        "later session": ("POST", f"{player}/sessions", {"game": "classic"}),
        "transfer in": ("POST", f"{player}/transfers", {"id": f"in-{turn}", "amount": 500}),
        "repeat a transfer": ("POST", f"{player}/transfers", {"id": f"in-{turn}", "amount": 500}),
        "transfer out": ("POST", f"{player}/transfers", {"id": f"out-{turn}", "amount": -100}),
        "look up a transfer": ("GET", f"transfers/in-{turn}", None),
        **_floor_calls(turn, player),
        **_club_calls(turn, player),
    }


def _club_calls(turn: int, player: str) -> dict[str, tuple[str, str, object]]:
    name, tomorrow = f"bench-{turn}", (datetime.now(UTC) + timedelta(days=1)).isoformat()
    terms = {"title": "Bench", "game": "classic", "chips": 100_000, "rounds": 10}
    leaver = f"players/leaver-{turn}"
    return {
        "make a tournament": ("PUT", f"rooms/{name}", terms | {"starts_at": tomorrow}),
        "read a tournament": ("GET", f"rooms/{name}", None),
        "a session in a tournament": ("POST", f"{player}/sessions", {"room": name}),
        "list players": ("GET", "players", None),
        "sign a player out": ("DELETE", f"{player}/sessions", None),
        "start a break": ("PUT", f"{player}/break", {"until": tomorrow}),
        "fit a name that is taken": ("PUT", leaver, {"name": f"Client {turn}", "fit_name": True}),
        "close an account": ("DELETE", leaver, None),
    }


def _floor_calls(turn: int, player: str) -> dict[str, tuple[str, str, object]]:
    table, round = f"tables/bench-{turn}", f"rounds/bench-{turn}-1"
    why, rules = {"reason": "to time it"}, {"min_bet": 100 * (turn + 1)}
    return {
        "change a game's rules": ("PUT", "games/bench/rules", why | {"seen": turn, "rules": rules}),
        "list games": ("GET", "games", None),
        "open a table": ("PUT", f"{table}/game", why | {"seen": 0, "game": "classic"}),
        "pause a table": ("PUT", f"{table}/paused", why | {"seen": 1, "paused": True}),
        "list tables": ("GET", "tables", None),
        "void a round": ("POST", f"{round}/void", why),
        "set a limit": ("PUT", f"{player}/limits", why | {"seen": 0, "daily_loss": 1000}),
        "read a player's limits": ("GET", f"{player}/protection", None),
        "list rounds": ("GET", "rounds", None),
        "read a round": ("GET", round, None),
        "report by day": ("GET", "report", None),
        "report by table": ("GET", "report?by=table", None),
        "period statement": ("GET", "statement", None),
        "list audits": ("GET", "audits", None),
    }


def _seconds(site: HTTPConnection, secret: str, method: str, path: str, body: object) -> float:
    began = time.perf_counter()
    sent = None if body is None else json.dumps(body).encode()
    site.request(method, path, sent, {"Authorization": f"Bearer {secret}"})
    reply = site.getresponse()
    text = reply.read()
    if reply.status != 200:
        raise RuntimeError(f"{method} {path} answered {reply.status}: {text!r}")
    return time.perf_counter() - began


def of_each_call(ledgers: Ledgers) -> Iterator[str]:
    for size in ("100k", "1m", "new_club", "old_club"):
        yield from _on_site(ledgers, size)


def _on_site(ledgers: Ledgers, size: str) -> Iterator[str]:
    times = defaultdict[str, list[float]](list)
    with ledgers.copy_of(size) as running:
        scopes = running.site.python("from casino.integration.keys import SCOPES; print(*SCOPES)")
        key = running.site.run("key", "bench", "--scopes", scopes).strip()
        token = running.site.run("tokens", 1).strip()
        running.start()
        with closing(HTTPConnection("127.0.0.1", running.site.port)) as site:
            for turn in range(TURNS):
                times[_PLAIN_READ].append(_seconds(site, token, "GET", "/api/v1/me", None))
                for label, (method, path, body) in _calls(turn).items():
                    times[label].append(
                        _seconds(site, key, method, f"/api/v1/operator/{path}", body)
                    )
    plain = median(times[_PLAIN_READ])
    for label, each in times.items():
        yield f"{label}, {size}: {median(each) * 1000:.1f} ms, {median(each) / plain:.1f}x"
