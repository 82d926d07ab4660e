"""Finds the members whom a break, a suspension or a closed account keeps out."""

from ledger import sql
from ledger.wallets.stream import decode_terms


def excluded_among(players: list[int], now: int) -> set[int]:
    rows = sql.look_up(
        "p.id, p.is_active, w.terms",
        "ledger_player p JOIN ledger_wallet w ON w.player_id = p.id WHERE p.id {keys}",
        players,
    )
    return {player for player, active, terms in rows if _is_excluded(active, terms, now)}


def rooms_with_excluded_members(now: int) -> set[str]:
    # SQLite keeps the order of a CROSS JOIN, so it starts from the few rooms that are open.
    rows = sql.look_up(
        "r.id, p.is_active, w.terms",
        "tables_room r CROSS JOIN tables_member m CROSS JOIN ledger_player p"
        " CROSS JOIN ledger_wallet w WHERE r.ended_at IS NULL AND m.room_id = r.id"
        " AND m.presence = 'present' AND p.id = m.player_id AND w.player_id = p.id",
    )
    return {room for room, active, terms in rows if _is_excluded(active, terms, now)}


def _is_excluded(active: bool, terms: str, now: int) -> bool:
    return not active or decode_terms(terms).excluded(now)
