// One hand in the browser's referee: its total, the moves that it may make, and what it is paid.

const DOUBLES_FROM = { "9-11": 9, "10-11": 10 };

export const points = (card) => Math.min("A23456789TJQK".indexOf(card[0]) + 1, 10);

/** `amount` times a ratio written as "3:2" or "1/2", rounded down to a cent. */
export function times(amount, ratio) {
  const [numerator, denominator] = ratio.split(/[:/]/);
  return Math.floor((amount * numerator) / denominator);
}

export class Hand {
  doubled = false;
  surrendered = false;
  stood = false;
  automatic = false;
  outcome = null;
  paid = null;

  /** `spot` is the spot that the hand lies on. The dealer's hand has none. */
  constructor(rules, spot = null, { cards = [], split = false } = {}) {
    Object.assign(this, { rules, spot, cards, split, stake: spot?.bet });
  }

  get #hardTotal() {
    return this.cards.reduce((total, card) => total + points(card), 0);
  }

  get soft() {
    return this.#hardTotal <= 11 && this.cards.some((card) => points(card) === 1);
  }

  get total() {
    return this.#hardTotal + (this.soft ? 10 : 0);
  }

  get blackjack() {
    return this.total === 21 && this.cards.length === 2 && !this.split;
  }

  get #splitAce() {
    return this.split && points(this.cards[0]) === 1;
  }

  /** Whether the hand has no decision left. */
  get done() {
    if (this.stood || this.surrendered || this.outcome || this.total >= 21) return true;
    if (this.doubled) return this.cards.length > 2;
    return this.#splitAce && this.cards.length === 2 && !this.may("split");
  }

  may(move) {
    const { rules, cards, total } = this;
    if (move === "stand") return true;
    if (move === "hit") return !this.#splitAce;
    if (cards.length !== 2) return false;
    if (move === "surrender") return rules.surrender && !this.split;
    if (move === "split") {
      const room = this.spot.hands.length < rules.max_hands;
      return room && points(cards[0]) === points(cards[1]) && (rules.resplit_aces || !this.#splitAce);
    }
    const rightTotal = rules.double_on === "any" || (total >= DOUBLES_FROM[rules.double_on] && total <= 11);
    return move === "double" && rightTotal && !this.#splitAce && (rules.double_after_split || !this.split);
  }

  /** The outcome, and all that goes back to the player, the stake included. */
  against(dealer) {
    const { stake, total } = this;
    if (this.surrendered) return { outcome: "surrender", paid: times(stake, "1/2") };
    if (total > 21) return { outcome: "bust", paid: 0 };
    const strength = (hand) => (hand.blackjack ? 22 : hand.total > 21 ? 0 : hand.total);
    if (strength(this) < strength(dealer)) return { outcome: "lose", paid: 0 };
    if (strength(this) === strength(dealer)) return { outcome: "push", paid: stake };
    if (this.blackjack) return { outcome: "blackjack", paid: stake + times(stake, this.rules.blackjack_pays) };
    return { outcome: "win", paid: 2 * stake };
  }
}
