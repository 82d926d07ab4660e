// One playing card, face up or face down.

import { element } from "../page.js";
import { cardName, phrases } from "../words.js";

export const FACE_DOWN = "??";

// Each pip is [x, y] from the card's centre. Pips below the centre are drawn upside down.
const pair = (y) => [[-15, y], [15, y]];
const corners = [...pair(-42), ...pair(42)];
const eight = [...corners, ...pair(-14), ...pair(14)];
const PIPS = {
  2: [[0, -42], [0, 42]],
  3: [[0, -42], [0, 0], [0, 42]],
  4: corners,
  5: [...corners, [0, 0]],
  6: [...corners, ...pair(0)],
  7: [...corners, ...pair(0), [0, -21]],
  8: [...corners, ...pair(0), [0, -21], [0, 21]],
  9: [...eight, [0, 0]],
  T: [...eight, [0, -28], [0, 28]],
};

const pip = (suit, x, y, scale, turn = 0) =>
  `<use href="#suit-${suit}" transform="translate(${x} ${y}) scale(${scale}) rotate(${turn})"/>`;
const bothWays = (half) => `${half}<g transform="rotate(180)">${half}</g>`;

function rankLabel(rank, x, y, tenWidth) {
  const squeeze = rank === "T" ? ` textLength="${tenWidth}" lengthAdjust="spacingAndGlyphs"` : "";
  return `<text x="${x}" y="${y}"${squeeze}>${rank.replace("T", "10")}</text>`;
}

function centre(rank, suit) {
  if (rank in PIPS) return PIPS[rank].map(([x, y]) => pip(suit, x, y, 0.92, y > 0 ? 180 : 0)).join("");
  if (rank === "A") return `<circle class="halo" r="29"/><circle class="halo" r="26.5"/>${pip(suit, 0, 0, 1.8)}`;
  return `<g class="court">${bothWays(`<use href="#court-${rank}"/>`)}</g>`;
}

// Draws two faces, and the style sheet shows one: the full face, or for small cards a large rank and suit.
function face([rank, suit]) {
  const full = centre(rank, suit) + bothWays(rankLabel(rank, -35.5, -44, 22) + pip(suit, -35.5, -30, 0.72));
  const small = rankLabel(rank, -26, -26, 40) + pip(suit, -26, -1, 1.5) + pip(suit, 19, 36, 2.3);
  return `<g transform="translate(50 70)"><g class="full">${full}</g><g class="small">${small}</g></g>`;
}

export function cardElement(code) {
  const card = element("div", "card");
  card.role = "img";
  paint(card, code);
  return card;
}

export function paint(card, code) {
  const hidden = code === FACE_DOWN;
  if (!hidden && !/^[2-9TJQKA][SHDC]$/.test(code)) throw new Error(`${code} is not a card`);
  card.dataset.card = code;
  card.ariaLabel = hidden ? phrases.faceDown : cardName(code);
  const art = hidden ? '<use href="#card-back"/>' : face(code);
  card.innerHTML = `<svg viewBox="0 0 100 140" aria-hidden="true">${art}</svg>`;
}
