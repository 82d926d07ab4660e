"""What the house does by itself: deal, peek, draw, pay, shuffle and open the next round."""

from tables.blackjack import events as e
from tables.blackjack.cards import ACE, POINTS, Card, add_points, full_shoe, shoe_less
from tables.blackjack.evolve import evolve
from tables.blackjack.fair import Dealer
from tables.blackjack.hands import Hand, payout
from tables.blackjack.rules import INSURANCE_PAYOUT
from tables.blackjack.seating import Member, with_minimum
from tables.blackjack.state import Table


class Croupier:
    """Collects one command's events, and applies each to `table` as soon as it is emitted."""

    __slots__ = ("_dealer", "_last_restore", "_next_engine", "events", "now", "states", "table")

    def __init__(
        self,
        table: Table,
        now: int,
        dealer: Dealer,
        last_restore: int = 0,
        next_engine: int | None = None,
    ) -> None:
        self.table = table
        self.now = now
        self._dealer = dealer
        self._last_restore = last_restore
        self._next_engine = next_engine or e.ENGINE
        self.events: list[e.Event] = []
        self.states: list[Table] = []

    def emit(self, event: e.Event) -> None:
        self.table = evolve(self.table, event, self.now)
        self.events.append(event)
        self.states.append(self.table)

    def deal_to(self, number: int, index: int) -> None:
        for spot in self.table.spots:
            if spot.number == number:
                card = self._next_card()
                self.emit(e.CardDealt(number, card, *_after(spot.hands[index], card), index))

    def deal(self, *, automatic: bool = False) -> None:
        self.emit(e.BetsClosed(automatic))
        for spot in self.table.spots:
            self.deal_to(spot.number, 0)
        self._draw()
        for spot in self.table.spots:
            self.deal_to(spot.number, 0)
        if self.table.game.rules.has_hole_card:
            self.emit(e.HoleDealt())
        if POINTS[self.table.dealer.cards[0]] == ACE:
            self.emit(e.InsuranceOffered())
            for spot in self.table.spots:
                if spot.automatic:
                    self.emit(e.InsurancePassed(spot.player, spot.number, automatic=True))
            self.start_play_if_answered()
        else:
            self._start_play()

    def start_play_if_answered(self) -> None:
        if all(spot.insurance is not None for spot in self.table.spots):
            self._start_play()

    def finish_if_played(self) -> None:
        while turn := self.table.turn:
            spot, index = turn
            if not spot.automatic:
                return
            self.emit(e.HandStood(spot.player, spot.number, index, automatic=True))
        if self.table.face_down:
            self._turn_hole()
        else:
            self._draw()
        table = self.table
        if any(hand.waits_for_dealer for spot in table.spots for hand in spot.hands):
            while table.game.rules.dealer_draws(self.table.dealer.total, self.table.dealer.soft):
                self._draw()
        self._pay()
        seed = self._dealer.seed(table)
        if seed is None:
            raise RuntimeError(f"table {table.id} cannot settle without its seed")
        self.emit(e.RoundSettled(seed))
        if table.seating:
            self._attend_to_room(len(table.members_in))
        if self.table.phase == "paused":
            return
        if table.game.rules.shuffle_seconds and self._cut_card_is_out():
            self.emit(e.ShuffleStarted())
        else:
            self.open_round()

    def void(self) -> None:
        table = self.table
        seed = self._dealer.seed(table)
        if table.face_down and seed is not None:
            self._turn_hole()
        for player in dict.fromkeys(spot.player for spot in table.spots):
            self.emit(e.StakesRefunded(player, table.staked_by(player)))
        self.emit(e.RoundVoided(seed))
        if table.seating:
            self._attend_to_room(len(table.members_in))
        if self.table.phase != "paused":
            self.open_round()

    def unseat(self, member: Member) -> None:
        self.emit(e.MemberUnseated(member.player, 0, -member.stack))

    def restack(self, member: Member, stack: int) -> None:
        self.emit(e.MemberRestacked(member.player, stack, stack - member.stack))

    def open_round(self, *, automatic: bool = False) -> None:
        """Opens the next round. A round that has no bets yet is reopened under the new rules."""
        table = self.table
        game = table.next_game or table.game
        if table.seating:
            game = with_minimum(game, table.seating.min_bet)
        if not table.round or table.next_game or table.voided or self._cut_card_is_out():
            self.emit(e.ShoeShuffled(automatic))
            shoe = full_shoe(game.rules.decks)
        else:
            shoe = shoe_less(table.shoe, table.face_up)
        if table.stage == "ended":
            number, released = table.round + 1, False
            bets = tuple([e.LastBet(spot.number, spot.player, spot.bet) for spot in table.spots])
        else:
            number, released, bets = table.round, table.released, table.last_bets
        self.emit(
            e.RoundOpened(
                number,
                game.name,
                game.version,
                game.rules,
                shoe,
                *self._dealer.pledge(table.id, number),
                engine=self._next_engine,
                last_bets=bets,
                owner=table.owner,
                released=released,
                last_restore=self._last_restore,
                seating=table.seating,
            )
        )

    def _attend_to_room(self, were_in: int) -> None:
        """Carries out the orders that waited for the round's end, and may wait for the room."""
        seating = self.table.seating
        if seating is None:
            return
        for member in seating.members:
            if member.leaving:
                self.unseat(member)
            elif member.next_stack is not None:
                # The member may have won more than a fresh stack since it was ordered.
                least = member.stack if seating.engine >= 2 else 0
                self.restack(member, max(member.next_stack, least))
        table = self.table
        if seating.rounds_left is None or seating.waiting:
            return
        # Only the room knows whether one player is left, and when all tables are at the last round.
        reached_last_round = seating.rounds_left == 1 and not table.voided
        if table.finished or reached_last_round or len(table.members_in) < were_in:
            self.emit(e.WaitStarted())

    def _cut_card_is_out(self) -> bool:
        table, rules = self.table, self.table.game.rules
        dealt = 52 * rules.decks - sum(table.shoe) + table.cards_drawn
        return dealt * 100 >= rules.penetration * 52 * rules.decks

    def _next_card(self) -> Card:
        return self._dealer.card(self.table, self.table.cards_drawn)

    def _hole_card(self) -> Card:
        return self._dealer.card(self.table, hole_index(self.table))

    def _draw(self) -> None:
        card = self._next_card()
        self.emit(e.DealerDrew(card, *_after(self.table.dealer, card)))

    def _turn_hole(self) -> None:
        card = self._hole_card()
        self.emit(e.HoleTurned(card, *_after(self.table.dealer, card)))

    def _start_play(self) -> None:
        dealer, rules = self.table.dealer, self.table.game.rules
        if not rules.has_hole_card:
            self.emit(e.PlayStarted())
        elif rules.peeks_under(POINTS[dealer.cards[0]]):
            self.emit(e.DealerPeeked(dealer.taking(self._hole_card()).blackjack))
        self.finish_if_played()

    def _pay(self) -> None:
        dealer, rules = self.table.dealer, self.table.game.rules
        for spot in self.table.spots:
            if spot.insurance:
                paid = INSURANCE_PAYOUT * spot.insurance if dealer.blackjack else 0
                self.emit(e.InsuranceSettled(spot.player, spot.number, spot.insurance, paid))
            for index, hand in enumerate(spot.hands):
                outcome = hand.against(dealer)
                paid = payout(outcome, hand.stake, rules)
                self.emit(e.HandSettled(spot.player, spot.number, hand.stake, paid, outcome, index))


def hole_index(table: Table) -> int:
    """The hole card comes after two cards to each spot and the dealer's up card."""
    return 2 * len(table.spots) + 1


def _after(hand: Hand, card: Card) -> tuple[int, bool]:
    return add_points(hand.total, hand.soft, POINTS[card])
