// Draws a frame, which is a table's state at one moment. The live table, the replay and the
// console's still picture all use it.

import { element } from "../page.js";
import { chips, phrases, signed } from "../words.js";
import { FACE_DOWN } from "./card.js";
import { drawHands } from "./hands.js";
import * as motion from "./motion.js";
import { drawShoe, printRules } from "./print.js";
import { shareRows } from "./rows.js";
import { Seat } from "./seat.js";

export class Drawing {
  seats = [];
  #printed;

  /** `player` is the one whose result is shown. With `isViewer`, they are addressed as "you". */
  constructor(felt, { player = null, isViewer = false, interactive = false } = {}) {
    Object.assign(this, { felt, player, isViewer, interactive });
    this.dealer = felt.querySelector(".dealer");
    this.shoe = felt.querySelector(".shoe");
    this.result = felt.querySelector(".result");
  }

  /**
   * `past` is an ended round whose cards stay in sight, `asked` the spot that insurance is
   * offered to, and `travel` how many milliseconds a card may take to arrive.
   */
  show(frame, { past = null, asked = null, travel = 0 } = {}) {
    const before = travel && motion.motionWanted() ? this.#positions() : null;
    const dealt = past ?? frame;
    this.#layOutFelt(frame);
    drawShoe(this.shoe, frame);
    const cards = dealt.face_down ? [...dealt.dealer, FACE_DOWN] : dealt.dealer;
    const hand = { cards, total: dealt.dealer_total, soft: dealt.dealer_soft, done: Boolean(dealt.ending) };
    drawHands(this.dealer, cards.length ? [hand] : [], { round: dealt.round });
    for (const seat of this.seats) seat.show(frame, dealt, { player: this.isViewer && this.player, asked });
    shareRows(this.seats, frame, this.player);
    this.#showResult(dealt, before);
    if (before) this.#animate(before, frame, travel);
  }

  #layOutFelt(frame) {
    const printed = JSON.stringify([frame.game, frame.rules]);
    if (printed !== this.#printed) printRules(this.felt, frame);
    this.#printed = printed;
    if (this.seats.length) return;
    this.felt.dataset.spots = frame.spot_count;
    this.seats = Array.from({ length: frame.spot_count }, (_, index) => new Seat(index + 1, this.interactive));
    this.felt.querySelector(".seats").append(...this.seats.map((seat) => seat.root));
  }

  #showResult(frame, animated) {
    const own = frame.spots.filter((spot) => spot.player === this.player);
    const wasHidden = this.result.hidden;
    this.result.hidden = !(frame.ending === "voided" || (frame.ending && own.length));
    if (this.result.hidden) return;
    const net = own.reduce((total, spot) => total + spot.net, 0);
    let [label, amount] = [phrases.net, signed(net)];
    if (frame.ending === "voided") [label, amount] = [phrases.void, ""];
    else if (!net) [label, amount] = [phrases.even, ""];
    else if (this.isViewer) [label, amount] = [net > 0 ? phrases.youWin : phrases.youLose, chips(Math.abs(net))];
    this.result.dataset.sign = Math.sign(net);
    this.result.replaceChildren(label, " ", element("b", "", amount));
    if (animated && wasHidden) motion.appear(this.result);
  }

  #positions() {
    const nodes = this.felt.querySelectorAll(".fan .card, .pile .stack");
    const note = (node) => ({ ...motion.place(node, this.felt), code: node.dataset.card, pile: node.closest(".pile") });
    return new Map([...nodes].map((node) => [node, note(node)]));
  }

  #animate(before, frame, travel) {
    const now = this.#positions();
    const shoe = motion.place(this.shoe, this.felt);
    const house = { x: this.felt.offsetWidth / 2, y: 0 };
    for (const [node, to] of now) {
      const from = before.get(node);
      if (to.pile) {
        if (!from) motion.drop(node);
      } else if (!from) {
        motion.deal(node, shoe, to, travel);
        const total = node.closest(".hand").querySelector(".total");
        if (total && to.code !== FACE_DOWN) motion.appear(total, travel * 0.55);
      } else {
        motion.slide(node, from, to, travel * 0.7);
        if (from.code !== to.code) motion.turn(node, travel);
      }
    }
    for (const [node, from] of before) {
      if (now.has(node) || from.pile?.firstChild) continue;
      // Lost chips go to the house, others back to their player, and old cards off to the left.
      const chipsGo = frame.dealer.length ? house : { x: from.x, y: from.y + from.width * 2 };
      motion.sweep(node, this.felt, from, from.pile ? chipsGo : { x: house.x / 2, y: 0 });
    }
  }
}
