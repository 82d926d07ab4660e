// One spot: its hands, its betting circle, and who sits there.

import { element, spoken } from "../page.js";
import { chips, fill, phrases, playerName, signed } from "../words.js";
import { stackElement } from "./chips.js";
import { drawHands } from "./hands.js";

const sum = (hands, amount) => hands.reduce((total, hand) => total + amount(hand), 0);

/** Where "Bot 12" has no room, the word is cut and not the number, which tells one bot from another. */
function nameElement(name) {
  const [, word, number] = name?.match(/^(.+)( \d{1,6})$/) ?? [];
  return number ? element("bdi", "numbered", element("span", "", word), number) : element("bdi", "", name);
}

export class Seat {
  played; // The spot whose cards are in sight, if any.
  #amount = 0;

  constructor(number, interactive) {
    this.number = number;
    this.hands = element("div", "hands");
    this.circle = element(interactive ? "button" : "div", "circle");
    this.circle.dataset.spot = number;
    this.pile = element("span", "pile");
    const numeral = element("span", "numeral", String(number));
    numeral.ariaHidden = "true";
    this.circle.append(spoken(fill(phrases.circle, { spot: number })), numeral, this.pile);
    this.insurance = element("p", "insurance");
    this.name = element("p", "name");
    this.root = element("div", "seat", this.name, this.hands, this.circle, this.insurance);
    this.root.dataset.spot = number;
    this.root.role = "group";
    this.root.ariaLabel = fill(phrases.spot, { spot: number });
  }

  /** Chips come from `frame` and cards from `dealt`, which is the last round while its cards are still shown. */
  show(frame, dealt, { player, asked }) {
    const here = (spots) => spots.find(({ spot }) => spot === this.number);
    const staked = here(frame.spots);
    const played = here(dealt.spots);
    const active = dealt.turn?.spot === this.number ? dealt.turn.hand : null;
    const hands = played?.hands.filter((hand) => hand.cards.length) ?? [];
    const nameOf = (spot) => (frame.shared && spot ? (spot.player === player ? phrases.you : playerName(spot)) : null);
    this.played = played;
    drawHands(this.hands, hands, { round: dealt.round, active, owner: nameOf(played) });
    this.#showChips(staked && frame.ending !== "voided" ? sum(staked.hands, (h) => h.paid ?? h.stake) : 0);
    this.#showInsurance(played);
    const holder = staked ?? here(frame.reserved) ?? played;
    this.#showName(nameOf(holder), frame.phase === "betting" && staked?.ready);
    this.circle.dataset.player = holder?.player ?? ""; // rooms/reactions.js finds a sender's seat by this.
    this.root.classList.toggle("mine", Boolean(holder) && holder.player === player);
    this.root.classList.toggle("taken-over", Boolean(played) && played.player !== holder.player);
    this.root.classList.toggle("asked", asked === this.number);
  }

  #showChips(amount) {
    if (amount === this.#amount) return;
    this.#amount = amount;
    this.pile.replaceChildren(...(amount ? [stackElement(amount), element("b", "amount", chips(amount))] : []));
  }

  #showInsurance(spot) {
    this.insurance.hidden = !spot?.insurance;
    if (!spot?.insurance) return;
    const amount =
      spot.net === null ? chips(spot.insurance) : signed(spot.net - sum(spot.hands, (h) => h.paid - h.stake));
    this.insurance.replaceChildren(element("span", "", phrases.insurance), " ", element("b", "", amount));
  }

  #showName(name, ready) {
    this.name.hidden = !name;
    this.name.style.setProperty("--letters", name?.length ?? 1);
    this.name.replaceChildren(nameElement(name), ready ? element("span", "ready", spoken(phrases.ready)) : "");
  }
}
