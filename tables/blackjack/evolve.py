"""Applies events to a table's state. It checks nothing, since `decide` has already done so."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from tables.blackjack import events as e
from tables.blackjack.hands import Hand
from tables.blackjack.rules import Game
from tables.blackjack.seating import Member, Seating
from tables.blackjack.state import Spot, Table

_E = TypeVar("_E", bound=e.Event)
_Step = Callable[[Table, _E, int], Table]
_STEPS: dict[type[e.Event], _Step[Any]] = {}


def evolve(table: Table, event: e.Event, at: int) -> Table:
    """The table after an event. Timers start at the real clock's time, `at - event.ahead`."""
    return _STEPS[type(event)](replace(table, version=table.version + 1), event, at - event.ahead)


def _on(kind: type[_E]) -> Callable[[_Step[_E]], _Step[_E]]:
    def register(step: _Step[_E]) -> _Step[_E]:
        _STEPS[kind] = step
        return step

    return register


def _find(table: Table, number: int) -> tuple[int, Spot]:
    for position, spot in enumerate(table.spots):
        if spot.number == number:
            return position, spot
    raise LookupError(f"spot {number} has no bet")


def _change_hand(
    table: Table, number: int, index: int, at: int, change: Callable[[Hand], list[Hand]]
) -> Table:
    """Any change to a hand also begins a new decision, and restarts the turn's clock."""
    position, spot = _find(table, number)
    hands, spots = list(spot.hands), list(table.spots)
    hands[index : index + 1] = change(hands[index])
    spots[position] = replace(spot, hands=tuple(hands))
    return replace(table, spots=tuple(spots), decision_version=table.version, clock_started=at)


def _change_player(table: Table, player: int, **changes: object) -> Table:
    spots = [replace(spot, **changes) if spot.player == player else spot for spot in table.spots]
    return replace(table, spots=tuple(spots))


def _change_spot(table: Table, number: int, **changes: object) -> Table:
    spots = [replace(spot, **changes) if spot.number == number else spot for spot in table.spots]
    return replace(table, spots=tuple(spots))


def _seating(table: Table) -> Seating:
    if table.seating is None:
        raise LookupError("the table belongs to no room")
    return table.seating


def _change_seating(table: Table, **changes: object) -> Table:
    return replace(table, seating=replace(_seating(table), **changes))


def _change_member(table: Table, player: int, change: Callable[[Member], Member]) -> Table:
    members = [change(m) if m.player == player else m for m in _seating(table).members]
    return _change_seating(table, members=tuple(members))


@_on(e.TableOpened)
def _table_opened(table: Table, event: e.TableOpened, at: int) -> Table:
    return replace(table, owner=event.owner, game=event.game, seating=event.seating)


@_on(e.RoundOpened)
def _round_opened(table: Table, event: e.RoundOpened, at: int) -> Table:
    opened = Table(
        id=table.id,
        version=table.version,
        owner=event.owner,
        game=Game(event.game, event.game_version, event.rules),
        round=event.round,
        opened_version=table.version,
        opened_at=at,
        shoe=event.shoe,
        commitment=event.commitment,
        nonce=event.nonce,
        key=event.key,
        last_bets=event.last_bets,
        released=event.released,
        last_restore=event.last_restore,
        engine=event.engine,
        stage="betting",
        decision_version=table.version,
        seating=event.seating,
    )
    # A tournament's betting clock starts at once, so that no one can stall by not betting.
    return replace(opened, clock_started=at) if opened.in_tournament else opened


@_on(e.BetPlaced)
def _bet_placed(table: Table, event: e.BetPlaced, at: int) -> Table:
    spot = Spot(event.spot, event.player, event.amount, event.client_seed, (Hand(event.amount),))
    if event.automatic:
        spot = replace(spot, automatic=True)
    spots = tuple(sorted((*table.spots, spot), key=lambda each: each.number))
    running = table.owner is None and table.clock_started is not None
    return replace(table, spots=spots, clock_started=table.clock_started if running else at)


@_on(e.BetsReturned)
def _bets_returned(table: Table, event: e.BetsReturned, at: int) -> Table:
    spots = tuple([spot for spot in table.spots if spot.player != event.player])
    running = spots or event.why == "replaced" or table.in_tournament
    return replace(table, spots=spots, clock_started=table.clock_started if running else None)


@_on(e.SpotsReleased)
def _spots_released(table: Table, event: e.SpotsReleased, at: int) -> Table:
    return replace(table, released=True)


@_on(e.PlayerReadied)
def _player_readied(table: Table, event: e.PlayerReadied, at: int) -> Table:
    return _change_player(table, event.player, ready=True)


@_on(e.BetsClosed)
def _bets_closed(table: Table, event: e.BetsClosed, at: int) -> Table:
    return replace(table, stage="dealing")


@_on(e.CardDealt)
def _card_dealt(table: Table, event: e.CardDealt, at: int) -> Table:
    def take(hand: Hand) -> list[Hand]:
        hand = hand.taking(event.card)
        if hand.split_ace:
            # A split ace can take no more cards, but has a decision left if it may be split again.
            hands_on_spot = len(_find(table, event.spot)[1].hands)
            hand = replace(hand, done=not hand.may_split(table.game.rules, hands_on_spot))
        return [hand]

    table = _change_hand(table, event.spot, event.hand, at, take)
    return replace(table, cards_drawn=table.cards_drawn + 1)


@_on(e.DealerDrew)
def _dealer_drew(table: Table, event: e.DealerDrew, at: int) -> Table:
    return replace(table, dealer=table.dealer.taking(event.card), cards_drawn=table.cards_drawn + 1)


@_on(e.HoleDealt)
def _hole_dealt(table: Table, event: e.HoleDealt, at: int) -> Table:
    return replace(
        table,
        stage="playing",
        face_down=True,
        cards_drawn=table.cards_drawn + 1,
        decision_version=table.version,
    )


@_on(e.HoleTurned)
def _hole_turned(table: Table, event: e.HoleTurned, at: int) -> Table:
    return replace(table, stage="settling", face_down=False, dealer=table.dealer.taking(event.card))


@_on(e.InsuranceOffered)
def _insurance_offered(table: Table, event: e.InsuranceOffered, at: int) -> Table:
    spots = [replace(spot, asked_version=table.version, asked_at=at) for spot in table.spots]
    return replace(table, stage="insurance", spots=tuple(spots))


def _answer(table: Table, player: int, number: int, amount: int, at: int) -> Table:
    table = _change_player(table, player, asked_version=table.version, asked_at=at)
    return _change_spot(table, number, insurance=amount)


@_on(e.InsuranceTaken)
def _insurance_taken(table: Table, event: e.InsuranceTaken, at: int) -> Table:
    return _answer(table, event.player, event.spot, event.amount, at)


@_on(e.InsurancePassed)
def _insurance_passed(table: Table, event: e.InsurancePassed, at: int) -> Table:
    table = replace(table, timed_out=table.timed_out or event.automatic)
    return _answer(table, event.player, event.spot, 0, at)


@_on(e.DealerPeeked)
def _dealer_peeked(table: Table, event: e.DealerPeeked, at: int) -> Table:
    stage = "settling" if event.blackjack else "playing"
    return replace(table, stage=stage, decision_version=table.version, clock_started=at)


@_on(e.PlayStarted)
def _play_started(table: Table, event: e.PlayStarted, at: int) -> Table:
    return replace(table, stage="playing", decision_version=table.version, clock_started=at)


@_on(e.HandStood)
def _hand_stood(table: Table, event: e.HandStood, at: int) -> Table:
    def stand(hand: Hand) -> list[Hand]:
        return [replace(hand, done=True, automatic=event.automatic)]

    table = _change_hand(table, event.spot, event.hand, at, stand)
    return replace(table, timed_out=True) if event.automatic else table


@_on(e.HandSurrendered)
def _hand_surrendered(table: Table, event: e.HandSurrendered, at: int) -> Table:
    def surrender(hand: Hand) -> list[Hand]:
        return [replace(hand, done=True, surrendered=True)]

    return _change_hand(table, event.spot, event.hand, at, surrender)


@_on(e.HandDoubled)
def _hand_doubled(table: Table, event: e.HandDoubled, at: int) -> Table:
    def double(hand: Hand) -> list[Hand]:
        return [replace(hand, doubled=True, stake=hand.stake + event.amount)]

    return _change_hand(table, event.spot, event.hand, at, double)


@_on(e.HandSplit)
def _hand_split(table: Table, event: e.HandSplit, at: int) -> Table:
    def split(hand: Hand) -> list[Hand]:
        first, second = hand.cards
        return [
            Hand(hand.stake, split=True).taking(first),
            Hand(event.amount, split=True).taking(second),
        ]

    table = _change_hand(table, event.spot, event.hand, at, split)
    hands = _find(table, event.spot)[1].hands
    if len(hands) < table.game.rules.max_hands:
        return table
    # The spot is now full, so a pair of aces that was waiting to be split again has no decision.
    closed = [replace(h, done=True) if h.split_ace and len(h.cards) == 2 else h for h in hands]
    return _change_spot(table, event.spot, hands=tuple(closed))


@_on(e.InsuranceSettled)
def _insurance_settled(table: Table, event: e.InsuranceSettled, at: int) -> Table:
    return _change_spot(table, event.spot, insurance_paid=event.paid)


@_on(e.HandSettled)
def _hand_settled(table: Table, event: e.HandSettled, at: int) -> Table:
    def settle(hand: Hand) -> list[Hand]:
        return [replace(hand, done=True, outcome=event.outcome, paid=event.paid)]

    return _change_hand(table, event.spot, event.hand, at, settle)


@_on(e.RoundSettled)
def _round_settled(table: Table, event: e.RoundSettled, at: int) -> Table:
    if seating := table.seating:
        nets = {spot.player: spot.net for spot in table.spots}
        members = [replace(m, stack=m.stack + nets.get(m.player, 0)) for m in seating.members]
        if seating.engine >= 2:
            members = [
                replace(m, rounds_played=m.rounds_played + 1) if m.player in table.bettors else m
                for m in members
            ]
        rounds_left = None if seating.rounds_left is None else seating.rounds_left - 1
        table = _change_seating(table, members=tuple(members), rounds_left=rounds_left)
    return replace(table, stage="ended", clock_started=None)


@_on(e.RoundVoided)
def _round_voided(table: Table, event: e.RoundVoided, at: int) -> Table:
    return replace(
        table, stage="ended", voided=True, clock_started=None, decision_version=table.version
    )


@_on(e.ShuffleStarted)
def _shuffle_started(table: Table, event: e.ShuffleStarted, at: int) -> Table:
    return replace(table, clock_started=at)


@_on(e.ClockRestarted)
def _clock_restarted(table: Table, event: e.ClockRestarted, at: int) -> Table:
    if table.clock_started is None:
        return replace(table, opened_at=at)  # The wait to free reserved spots counts from here.
    spots = tuple([replace(spot, asked_at=at) for spot in table.spots])
    return replace(table, clock_started=at, spots=spots)


@_on(e.GameChanged)
def _game_changed(table: Table, event: e.GameChanged, at: int) -> Table:
    return replace(table, next_game=event.game)


@_on(e.TablePaused)
def _table_paused(table: Table, event: e.TablePaused, at: int) -> Table:
    return replace(table, paused_by=(*table.paused_by, event.scope))


@_on(e.TableResumed)
def _table_resumed(table: Table, event: e.TableResumed, at: int) -> Table:
    table = replace(table, paused_by=tuple(s for s in table.paused_by if s != event.scope))
    if table.in_tournament and table.phase == "betting":
        return replace(table, clock_started=at)
    return table


@_on(e.MemberSeated)
def _member_seated(table: Table, event: e.MemberSeated, at: int) -> Table:
    members = [*_seating(table).members, Member(event.spot, event.player, event.stack)]
    return _change_seating(table, members=tuple(sorted(members, key=lambda each: each.spot)))


@_on(e.MemberUnseated)
def _member_unseated(table: Table, event: e.MemberUnseated, at: int) -> Table:
    members = [member for member in _seating(table).members if member.player != event.player]
    return _change_seating(table, members=tuple(members))


@_on(e.MemberRestacked)
def _member_restacked(table: Table, event: e.MemberRestacked, at: int) -> Table:
    def restack(member: Member) -> Member:
        counts = event.amount > 0 or _seating(table).engine == 1
        given = member.fresh_stacks + counts
        return replace(member, stack=event.stack, fresh_stacks=given, next_stack=None)

    return _change_member(table, event.player, restack)


@_on(e.UnseatOrdered)
def _unseat_ordered(table: Table, event: e.UnseatOrdered, at: int) -> Table:
    if _seating(table).engine >= 2:
        table = _change_player(table, event.player, automatic=True)
    return _change_member(table, event.player, lambda m: replace(m, leaving=True))


@_on(e.RestackOrdered)
def _restack_ordered(table: Table, event: e.RestackOrdered, at: int) -> Table:
    return _change_member(table, event.player, lambda m: replace(m, next_stack=event.stack))


@_on(e.WaitStarted)
def _wait_started(table: Table, event: e.WaitStarted, at: int) -> Table:
    return replace(_change_seating(table, waiting=True), clock_started=None)


@_on(e.WaitEnded)
def _wait_ended(table: Table, event: e.WaitEnded, at: int) -> Table:
    return _change_seating(table, waiting=False)


def _unchanged(table: Table, event: e.Event, at: int) -> Table:
    """For events whose effect comes with the next one: a card, a void or a round's opening."""
    return table


_STEPS.update(dict.fromkeys([e.HandHit, e.StakesRefunded, e.ShoeShuffled], _unchanged))
