// Announces events to a screen reader, in the same sentences as the replay.

import { byId, element } from "../page.js";
import { cardName, chips, fill, gameTitle, phrases, totalText } from "../words.js";

const LINES_KEPT = 40;
// These are not announced, since they would only delay the news of the cards.
const QUIET = ["round_opened", "round_settled", "spots_released", "bets_returned:replaced", "hand_hit"];

export function announce(text) {
  const log = byId("announcer");
  if (text) log.append(element("p", "", text));
  while (log.children.length > LINES_KEPT) log.firstChild.remove();
}

function templateKey(event) {
  const insured = event.type === "insurance_settled" ? event.paid > 0 : undefined;
  const closure = ["closed", "retired"].includes(event.scope) ? "closed" : undefined;
  const kept = event.type === "member_restacked" && event.amount === 0 ? "kept" : undefined;
  const variant = closure ?? kept ?? event.why ?? event.outcome ?? event.blackjack ?? insured;
  return variant === undefined ? event.type : `${event.type}:${variant}`;
}

/** Names the hand if its spot has several. Insurance and a first split concern the whole spot. */
export function placeOf({ type, spot, hand = 0 }, frame) {
  const hands = frame.spots.find((each) => each.spot === spot)?.hands.length;
  const whole = hands === 1 || type.startsWith("insurance") || (type === "hand_split" && hands === 2);
  return fill(whole ? phrases.spot : phrases.splitHand, { spot, hand: hand + 1 });
}

/** The event as it is told to its own player. To tell it of someone else, give `templates` and their `name`. */
export function sentence(event, frame, { templates = phrases.events, name } = {}) {
  const text = fill(templates[templateKey(event)], {
    name,
    place: placeOf(event, frame),
    round: frame.round,
    card: event.card && cardName(event.card),
    total: totalText(event.total, event.soft),
    amount: chips(event.amount),
    stake: chips(event.stake),
    stack: chips(event.stack),
    net: chips(Math.abs(event.paid - event.stake)),
    game: event.game?.name && gameTitle(event.game.name),
  });
  return event.automatic ? fill(phrases.automatic, { sentence: text }) : text;
}

/** Announces only the dealer's events and the player's own. Other hands can be read on the felt. */
export function announceEvent(event, frame, player) {
  const actor = event.player ?? frame.spots.find(({ spot }) => spot === event.spot)?.player ?? player;
  if (actor === player && !QUIET.includes(templateKey(event))) announce(sentence(event, frame));
}
