"""An address for every console page, built from the rows that exist, for tests and benchmarks."""

from typing import Any

from django.urls import URLResolver, reverse
from django.utils.http import urlencode

from casino.accounts.models import SiteInvitation
from casino.console import urls
from casino.console.models import AdjustmentRequest
from casino.console.times import local
from casino.integration.models import ApiKey, Delivery
from casino.proof.models import AuditRun
from ledger.models import Player
from ledger.wallets.stream import wallet_stream
from tables.blackjack.state import round_id
from tables.models import Room, Round, Season, Seat, Table
from tables.reading import lobby

# Short names for the pages that the admin names after their models.
ADMIN_NAMES = {
    "rounds": "tables_round_changelist",
    "round": "tables_round_change",
    "void": "tables_round_void",
    "players": "ledger_player_changelist",
    "player": "ledger_player_change",
    "adjust": "ledger_player_adjust",
    "limits": "ledger_player_limits",
    "suspend": "ledger_player_suspend",
    "reinstate": "ledger_player_reinstate",
    "note": "ledger_player_note",
    "reset-link": "ledger_player_reset_link",
    "rename": "ledger_player_rename",
    "free-name": "ledger_player_free_name",
    "close-account": "ledger_player_close",
    "invitations": "accounts_siteinvitation_changelist",
    "invitation": "accounts_siteinvitation_change",
    "make-invitation": "accounts_siteinvitation_make",
    "withdraw-invitation": "accounts_siteinvitation_withdraw",
    "looks": "console_look_changelist",
    "tables": "tables_table_changelist",
    "table": "tables_table_change",
    "open-table": "tables_table_open",
    "table-game": "tables_table_change_game",
    "pause-table": "tables_table_pause",
    "resume-table": "tables_table_resume",
    "close-table": "tables_table_close",
    "reopen-table": "tables_table_reopen",
    "rooms": "tables_room_changelist",
    "room": "tables_room_change",
    "close-room": "tables_room_close",
    "make-tournament": "tables_room_make",
    "start-room": "tables_room_start",
    "pause-room": "tables_room_pause",
    "resume-room": "tables_room_resume",
    "remove-member": "tables_room_remove",
    "renew-links": "tables_room_renew",
    "stop-repeating": "tables_room_stop_repeating",
    "seasons": "tables_season_changelist",
    "season": "tables_season_change",
    "end-season": "tables_season_end",
    "retire-game": "tables_game_retire",
    "reinstate-game": "tables_game_reinstate",
    "pause-casino": "tables_table_pause_casino",
    "resume-casino": "tables_table_resume_casino",
    "games": "tables_game_changelist",
    "game": "tables_game_change",
    "create-game": "tables_game_create",
    "change-game": "tables_game_change_rules",
    "approvals": "console_adjustmentrequest_changelist",
    "approval": "console_adjustmentrequest_change",
    "approve": "console_adjustmentrequest_approve",
    "refuse": "console_adjustmentrequest_refuse",
    "audits": "console_audit_changelist",
    "audit": "console_audit_change",
    "staff": "console_staffmember_changelist",
    "member": "console_staffmember_change",
    "add-staff": "console_staffmember_add_member",
    "change-staff": "console_staffmember_change_rights",
    "reset-staff": "console_staffmember_reset",
    "keys": "integration_apikey_changelist",
    "key": "integration_apikey_change",
    "revoke-key": "integration_apikey_revoke",
    "webhooks": "integration_webhook_changelist",
    "webhook": "integration_webhook_change",
    "resend-all": "integration_webhook_resend",
    "deliveries": "integration_delivery_changelist",
    "delivery": "integration_delivery_change",
    "resend": "integration_delivery_resend",
}
_NEED_NO_ROW = (
    "index", "rounds", "players", "tables", "games", "reports", "statement", "returns",
    "significant", "events", "audits", "staff", "pause-casino", "resume-casino", "open-table",
    "create-game", "add-staff", "password_change", "second-factor", "approvals", "acknowledge",
    "looks", "keys", "webhooks", "deliveries", "rooms", "invitations", "make-invitation", "site",
    "make-tournament",
)  # fmt: skip


def routes(patterns: list[Any] = urls.urlpatterns, prefix: str = "") -> dict[str, str]:
    """Every route of the console, by its short name."""
    short = {name: alias for alias, name in ADMIN_NAMES.items()}
    found = {}
    for each in patterns:
        if isinstance(each, URLResolver):
            found |= routes(each.url_patterns, prefix + str(each.pattern))
        else:
            found[short.get(each.name, each.name)] = prefix + str(each.pattern)
    return found


def addresses() -> dict[str, str]:
    """Addresses that answer a superuser's GET with 200.

    Downloads are left out, because their cost is meant to grow with the site.
    """
    pages = {name: address(name) for name in _NEED_NO_ROW}
    pages |= {f"report by {by}": address("report", by) for by in ("game", "table", "player")}
    pages |= {
        "search": address("search", q="no-such-thing"),
        "index without bots": address("index", crowd="people"),
        "index of bots": address("index", crowd="bots"),
        "players without bots": address("players", crowd="people"),
        "players by name": address("players", q="pl"),
        "tables with a clock": address("tables", show="running"),
        "rounds of people": address("rounds", crowd="people"),
        "rounds that are common": address("rounds", outcome="win", least_stake="1"),
        "rounds that are rare": address("rounds", voided="on", timed_out="on"),
    }
    game = lobby.games()[0].name
    of_game = ("game", "change-game", "retire-game", "reinstate-game")
    pages |= {name: address(name, game) for name in of_game}
    if table := Table.objects.shared().order_by("id").first():
        live = round_id(table.id, table.current.round)
        pages |= {"open round": address("round", live), "void": address("void", live)}
        of_shared = ("table-game", "close-table", "reopen-table")
        pages |= {name: address(name, table.id) for name in of_shared}
    if room := Room.objects.exclude(host=None).order_by("created_at").first():
        of_room = ("room", "close-room", "start-room", "pause-room", "resume-room")
        of_house = ("remove-member", "renew-links", "stop-repeating")
        pages |= {name: address(name, room.id) for name in of_room + of_house}
        pages["rooms of the house"] = address("rooms", house="on")
        pages["rooms that ended"] = address("rooms", status="ended")
        pages["rooms of a player"] = address("rooms", player=room.host.username)
        pages["rooms by id"] = address("rooms", q=room.id)
    pages["seasons"] = address("seasons")
    if season := Season.objects.order_by("created_at").last():
        pages |= {name: address(name, season.name) for name in ("season", "end-season")}
    if member := Player.objects.filter(is_staff=True).order_by("id").first():
        of_member = ("member", "change-staff", "reset-staff")
        pages |= {name: address(name, member.pk) for name in of_member}
    if request := AdjustmentRequest.objects.order_by("id").last():
        pages |= {name: address(name, request.pk) for name in ("approval", "approve", "refuse")}
    if delivery := Delivery.objects.order_by("pk").last():
        hook = str(delivery.webhook_id)
        pages |= {name: address(name, delivery.pk) for name in ("delivery", "resend")}
        pages |= {name: address(name, hook) for name in ("webhook", "resend-all")}
        pages["deliveries that failed"] = address("deliveries", state="failed")
        pages["a webhook's that failed"] = address("deliveries", webhook=hook, state="failed")
    if key := ApiKey.objects.order_by("pk").last():
        pages |= {name: address(name, key.pk) for name in ("key", "revoke-key")}
    if invitation := SiteInvitation.objects.order_by("made_at").last():
        pages |= {
            name: address(name, invitation.pk) for name in ("invitation", "withdraw-invitation")
        }
    if audit := AuditRun.objects.order_by("id").last():
        pages["audit"] = address("audit", audit.pk)
    if round := Round.objects.house().filter(voided=False).order_by("-ended_at").first():
        pages |= _around(round)
    return pages


def _around(round: Round) -> dict[str, str]:
    player = Seat.objects.filter(table=round.table, number=round.number)[0].player
    midway = Round.objects.filter(table=round.table, number__gte=round.number // 2).earliest(
        "number"
    )
    then = local(midway.ended_at).isoformat()
    of_player = ("player", "player-statement", "adjust", "limits", "suspend", "reinstate")
    of_account = ("note", "reset-link", "rename", "free-name", "close-account")
    of_table = ("table", "shoes", "pause-table", "resume-table")
    return {
        **{name: address(name, player.pk) for name in of_player + of_account},
        **{name: address(name, round.table) for name in of_table},
        "round": address("round", round.id),
        "player in the past": address("player", player.pk, at=then),
        "table in the past": address("table", round.table, at=then),
        "rounds in the past": address("rounds", until=then),
        "rounds of a player": address("rounds", player=player.username),
        "rounds that a player let lapse": address("rounds", player=player.username, timed_out="on"),
        "rounds of a player at a table": address(
            "rounds", player=player.username, table=round.table
        ),
        "rounds far back": address(
            "rounds", before=f"{midway.ended_at}.{midway.table}.{midway.number}"
        ),
        "looks at a player": address("looks", player=player.username),
        "rounds by id": address("rounds", q=round.id),
        "rounds of a table": address("rounds", table=round.table),
        "events of a wallet": address("events", stream=wallet_stream(player.pk)),
    }


def address(name: str, /, *arguments: object, **query: str) -> str:
    path = reverse(f"admin:{ADMIN_NAMES.get(name, name)}", args=arguments)
    return path + (f"?{urlencode(query)}" if query else "")
