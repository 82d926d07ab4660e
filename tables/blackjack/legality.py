"""What a player may do now. The same checks refuse a command and list the legal plays."""

from collections.abc import Collection, Mapping
from typing import assert_never

from msgspec import Struct

from ledger.refusals import Refusal, gettext_noop
from tables.blackjack import refusals as r
from tables.blackjack.commands import ANSWERS, BETTING, MOVES, Answer, Move, Play
from tables.blackjack.rules import CHIP
from tables.blackjack.state import Table


class Funds(Struct, frozen=True, gc=False):
    balance: int
    allowance: int | None = None  # What the daily limits still allow; None without limits.
    excluded: bool = False

    @property
    def spendable(self) -> int:
        return self.balance if self.allowance is None else min(self.balance, max(self.allowance, 0))

    def objection(self, price: int) -> Refusal | None:
        if self.excluded:
            return r.EXCLUDED
        if price > self.balance:
            return r.NO_FUNDS
        if self.allowance is not None and price > max(self.allowance, 0):
            return r.OVER_LIMIT
        return None


UNLIMITED = Funds(2**62)
_CANDIDATES: Mapping[str, tuple[Play, ...]] = {
    "betting": BETTING,
    "insurance": ANSWERS,
    "playing": MOVES,
}


def is_stale(table: Table, player: int, play: Play, version: int) -> bool:
    """Whether `version`, the last that the player saw, is older than the decision now open."""
    opened = table.opened_version
    match play:
        case "hit" | "stand" | "double" | "split" | "surrender":
            opened = table.decision_version
        case "insure" | "pass":
            opened = max([opened, *[s.asked_version for s in table.spots if s.player == player]])
        case "bet" | "rebet" | "deal":
            pass
        case _:
            assert_never(play)
    return not opened <= version <= table.version


def options(table: Table, player: int, funds: Funds) -> tuple[list[Play], dict[Play, int]]:
    """The plays that would be accepted now, and the price of those that cost chips."""
    legal: list[Play] = []
    prices: dict[Play, int] = {}
    turn = table.turn
    if turn and turn[0].player != player:
        return legal, prices  # Most viewers of a shared table are not on turn, so this saves time.
    for play in _CANDIDATES.get(table.stage, ()):
        verdict = price_or_objection(table, player, play, funds)
        if isinstance(verdict, int):
            legal.append(play)
            if verdict:
                prices[play] = verdict
    return legal, prices


def price_or_objection(table: Table, player: int, play: Play, funds: Funds) -> int | Refusal:
    """What the play costs in cents, or why it is refused.

    For `bet`, this only says whether some bet is possible. `bets_objection` checks given amounts.
    """
    match play:
        case "hit" | "stand" | "double" | "split" | "surrender":
            return _move(table, player, play, funds)
        case "insure" | "pass":
            return _answer(table, player, play, funds)
        case "bet":
            return betting_objection(table) or _any_bet(table, player, funds)
        case "rebet":
            return betting_objection(table) or _rebet(table, player, funds)
        case "deal":
            return betting_objection(table) or _deal(table, player, funds)
    assert_never(play)


def betting_objection(table: Table) -> Refusal | None:
    if table.paused_by:
        return r.CLOSED if table.closed else r.PAUSED
    return None if table.stage == "betting" else r.BETS_CLOSED


def last_bets(table: Table, player: int) -> dict[int, int]:
    return {bet.spot: bet.amount for bet in table.last_bets if bet.player == player}


def largest_bets(table: Table, player: int, funds: Funds) -> dict[int, int]:
    """The largest bet that each spot would accept now, beside the player's other bets."""
    bets, spare = _own_bets(table, player), funds.spendable // CHIP * CHIP
    groups = [[spot] for spot in bets]
    if free := _free_spots(table, player, bets):
        groups.append(free)  # Free spots are alike, so one check serves for all of them.
    largest: dict[int, int] = {}
    for spots in groups:
        most = min(bets.get(spots[0], 0) + spare, table.game.rules.max_bet)
        if not bets_objection(table, player, bets | {spots[0]: most}, funds):
            largest |= dict.fromkeys(spots, most)
    return largest


def _free_spots(table: Table, player: int, bets: Collection[int]) -> list[int]:
    """The spots on which the player could start another bet."""
    if table.seating:
        member = table.seating.member(player)
        return [member.spot] if member and not bets else []
    holders, spots = table.holders, range(1, table.spot_count + 1)
    return [spot for spot in spots if spot not in bets and holders.get(spot, player) == player]


def doubled_bets(table: Table, player: int, funds: Funds) -> dict[int, int]:
    """Twice the player's bets, or twice their last round's. Empty if those would be refused."""
    bets = _own_bets(table, player) or last_bets(table, player)
    doubled = {spot: 2 * amount for spot, amount in bets.items()}
    return {} if bets_objection(table, player, doubled, funds) else doubled


def _own_bets(table: Table, player: int) -> dict[int, int]:
    return {spot.number: spot.bet for spot in table.spots if spot.player == player}


def bets_objection(table: Table, player: int, bets: dict[int, int], funds: Funds) -> Refusal | None:
    rules = table.game.rules
    if table.seating and (objection := _seat_objection(table, player, bets)):
        return objection
    if len(bets) > rules.spots_per_player:
        sentence = gettext_noop("The most spots that one player may take here is %(most)s.")
        return Refusal("bad_bet", sentence, {"most": rules.spots_per_player})
    for spot, amount in bets.items():
        if not 1 <= spot <= table.spot_count:
            sentence = gettext_noop("This table's spots are numbered 1 to %(last)s.")
            return Refusal("bad_bet", sentence, {"last": table.spot_count})
        if not rules.min_bet <= amount <= rules.max_bet:
            sentence = gettext_noop("A bet here is from %(least)s to %(most)s chips on each spot.")
            limits: dict[str, object] = {
                "least": rules.min_bet // CHIP,
                "most": rules.max_bet // CHIP,
            }
            return Refusal("bad_bet", sentence, limits)
        if amount % CHIP:
            return r.PART_OF_A_CHIP
    if table.owner is None:
        holders = table.holders
        if any(holders.get(spot, player) != player for spot in bets):
            return r.SPOT_TAKEN
    return funds.objection(sum(bets.values()) - table.staked_by(player))


def _seat_objection(table: Table, player: int, spots: Collection[int]) -> Refusal | None:
    member = table.seating.member(player) if table.seating else None
    if member is None:
        return r.NO_SEAT
    if member not in table.members_in:
        return r.OUT
    if any(spot != member.spot for spot in spots):
        sentence = gettext_noop("In a room you bet only on your own spot, which is spot %(spot)s.")
        return Refusal("spot_taken", sentence, {"spot": member.spot})
    return None


def _priced(price: int, funds: Funds) -> int | Refusal:
    return funds.objection(price) or price


def _any_bet(table: Table, player: int, funds: Funds) -> int | Refusal:
    if table.staked_by(player):
        return 0  # Bets that are down can always be cleared.
    if table.seating and (objection := _seat_objection(table, player, ())):
        return objection
    if table.owner is None:
        holders = table.holders
        if len(holders) == table.spot_count and player not in holders.values():
            return r.TABLE_FULL
    return funds.objection(table.game.rules.min_bet) or 0


def _rebet(table: Table, player: int, funds: Funds) -> int | Refusal:
    if not (bets := last_bets(table, player)):
        return r.NO_LAST_BET
    return bets_objection(table, player, bets, funds) or sum(bets.values())


def _deal(table: Table, player: int, funds: Funds) -> int | Refusal:
    for spot in table.spots:
        if spot.player == player:
            return r.ALREADY_READY if spot.ready else _priced(0, funds)
    return r.NO_BET


def _answer(table: Table, player: int, answer: Answer, funds: Funds) -> int | Refusal:
    spot = table.unanswered(player)
    if spot is None:
        return r.NO_INSURANCE
    return 0 if answer == "pass" else _priced(table.game.rules.insurance_price(spot.bet), funds)


def _move(table: Table, player: int, move: Move, funds: Funds) -> int | Refusal:
    turn = table.turn
    if turn is None:
        return r.INSURANCE_FIRST if table.stage == "insurance" else r.NO_HAND
    spot, index = turn
    if spot.player != player:
        return r.NOT_YOUR_TURN
    hand, rules = spot.hands[index], table.game.rules
    if move == "double":
        return _priced(hand.stake, funds) if hand.may_double(rules) else r.NO_DOUBLE
    if move == "split":
        return _priced(hand.stake, funds) if hand.may_split(rules, len(spot.hands)) else r.NO_SPLIT
    if move == "surrender":
        return 0 if hand.may_surrender(rules) else r.NO_SURRENDER
    if move == "hit":
        return 0 if hand.may_hit() else r.NO_HIT
    if move == "stand":
        return 0
    assert_never(move)
