"""An address for every console page, built from the rows that exist, for tests and benchmarks."""

from django.urls import reverse
from django.utils.http import urlencode

from casino.console.times import local
from casino.proof.models import AuditRun
from ledger.models import Player
from ledger.wallets.stream import wallet_stream
from tables.blackjack.state import round_id
from tables.models import Round, Seat, Table
from tables.reading import lobby

_NEED_NO_ROW = (
    "index", "rounds", "players", "tables", "games", "reports", "statement", "returns",
    "significant", "events", "audits", "staff", "pause-casino", "resume-casino", "open-table",
    "create-game", "add-staff", "password_change", "second-factor",
)  # fmt: skip


def addresses() -> dict[str, str]:
    """Addresses that answer a superuser's GET with 200.

    Downloads are left out, because their cost is meant to grow with the site.
    """
    pages = {name: _address(name) for name in _NEED_NO_ROW}
    pages |= {f"report by {by}": _address("report", by) for by in ("game", "table", "player")}
    pages |= {
        "search": _address("search", q="no-such-thing"),
        "index without bots": _address("index", crowd="people"),
        "index of bots": _address("index", crowd="bots"),
        "players without bots": _address("players", crowd="people"),
        "rounds that are common": _address("rounds", outcome="win", least_stake="1"),
        "rounds that are rare": _address("rounds", voided="on", timed_out="on"),
    }
    game = lobby.games()[0].name
    pages |= {name: _address(name, game) for name in ("game", "change-game")}
    if table := Table.objects.filter(owner=None).order_by("id").first():
        live = round_id(table.id, table.current.round)
        pages |= {"open round": _address("round", live), "void": _address("void", live)}
        pages["table-game"] = _address("table-game", table.id)
    if member := Player.objects.filter(is_staff=True).order_by("id").first():
        pages |= {name: _address(name, member.pk) for name in ("change-staff", "reset-staff")}
    if audit := AuditRun.objects.order_by("id").last():
        pages["audit"] = _address("audit", audit.pk)
    if round := Round.objects.filter(voided=False).order_by("-ended_at").first():
        pages |= _around(round)
    return pages


def _around(round: Round) -> dict[str, str]:
    player = Seat.objects.filter(table=round.table, number=round.number)[0].player
    midway = Round.objects.filter(table=round.table, number__gte=round.number // 2).earliest(
        "number"
    )
    then = local(midway.ended_at).isoformat()
    of_player = ("player", "player-statement", "adjust", "limits", "suspend", "reinstate")
    of_table = ("table", "shoes", "pause-table", "resume-table")
    return {
        **{name: _address(name, player.pk) for name in of_player},
        **{name: _address(name, round.table) for name in of_table},
        "round": _address("round", round.id),
        "player in the past": _address("player", player.pk, at=then),
        "table in the past": _address("table", round.table, at=then),
        "rounds in the past": _address("rounds", until=then),
        "rounds of a player": _address("rounds", player=player.username),
        "rounds of a table": _address("rounds", table=round.table),
        "events of a wallet": _address("events", stream=wallet_stream(player.pk)),
    }


def _address(name: str, *arguments: object, **query: str) -> str:
    return reverse(f"admin:{name}", args=arguments) + (f"?{urlencode(query)}" if query else "")
