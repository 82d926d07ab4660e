"""A table as people see it: plain data, ready for JSON."""

from collections.abc import Mapping
from typing import Any

from tables.blackjack.legality import Funds, doubled_bets, largest_bets, options
from tables.blackjack.state import SECOND, Table, round_id


def table_view(table: Table, names: Mapping[int, str]) -> dict[str, Any]:
    """The part of a view that is the same for everyone, at any time."""
    turn, last_round, seating = table.turn, table.last_round, table.seating
    ended = table.stage == "ended" and not table.voided
    return {
        "table": table.id,
        "version": table.version,
        "game": table.game.name,
        "shared": table.owner is None,
        "spot_count": table.spot_count,
        "round": table.round,
        "phase": table.phase,
        "closed": table.closed,
        "rules": table.game.rules,
        "shoe": table.shoe,
        "commitment": table.commitment,
        "cards_drawn": table.cards_drawn,
        "dealer": table.dealer.cards,
        "dealer_total": table.dealer.total,
        "dealer_soft": table.dealer.soft,
        "face_down": table.face_down,
        "spots": [
            {
                "spot": spot.number,
                "player": spot.player,
                "name": names.get(spot.player),
                "bet": spot.bet,
                "ready": spot.ready,
                "insurance": spot.insurance,
                "net": spot.net if ended else None,
                "hands": spot.hands,
            }
            for spot in table.spots
        ],
        "reserved": [
            {"spot": bet.spot, "player": bet.player, "name": names.get(bet.player)}
            for bet in table.reserved
        ],
        "turn": turn and {"spot": turn[0].number, "hand": turn[1], "player": turn[0].player},
        "last_round": round_id(table.id, last_round) if last_round else None,
        "seating": seating
        and {"room": seating.room, "rounds_left": seating.rounds_left, "waiting": seating.waiting},
    }


def seconds_left(table: Table, player: int | None, now: int) -> float | None:
    """The time left on the player's own insurance clock if they have one, else on the table's."""
    if table.clock_started is None:
        return None
    # If the system's clock was set back, show the full time: the table will soon restart its clock.
    now = max(now, table.last_clock_start)
    spot = table.unanswered(player)
    deadline = table.insurance_deadline(spot) if spot else table.deadline
    return None if deadline is None else max(deadline - now, 0) // 1000 * 1000 / SECOND


def own_view(table: Table, player: int, funds: Funds, held: int, now: int) -> dict[str, Any]:
    """The part of a view that depends on who is looking, and when."""
    legal, prices = options(table, player, funds)
    may_bet = "bet" in legal
    return {
        "seconds_left": seconds_left(table, player, now),
        "you": {
            "player": player,
            "balance": funds.balance,
            "held": held,
            "legal": legal,
            "prices": prices,
            "largest_bets": largest_bets(table, player, funds) if may_bet else {},
            "doubled_bets": doubled_bets(table, player, funds) if may_bet else {},
        },
    }
