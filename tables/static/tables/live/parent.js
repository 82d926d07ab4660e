// Tells the page that frames this table about the player's chips. The messages are in docs/integrate/operator-api.md.

import { data } from "../page.js";

const { player } = data.view.you;
// The browser delivers a message only if the parent has the origin that it is sent to. It logs an error for each of
// the others, so those are left out where it says which the parent has.
const origins = parent === window ? [] : data.parentOrigins.filter(mayBeTheParent);
let toldWallet = null;
let toldRound = data.last?.id;

function mayBeTheParent(origin) {
  return [origin, "null", undefined].includes(location.ancestorOrigins?.[0]);
}

function tell(type, fields) {
  for (const origin of origins) parent.postMessage({ source: "vingt-et-un", type, player, ...fields }, origin);
}

export function tellBalance({ balance, held }) {
  if (balance === toldWallet?.balance && held === toldWallet.held) return;
  toldWallet = { balance, held };
  tell("balance", toldWallet);
}

export function tellRound({ id, frame }) {
  const own = frame.spots.filter((spot) => spot.player === player);
  if (id === toldRound || !own.length) return;
  toldRound = id;
  const voided = frame.ending === "voided";
  tell("round.ended", { id, voided, net: voided ? 0 : own.reduce((sum, spot) => sum + spot.net, 0) });
}

export function tellOutOfChips(balance, minimumBet) {
  tell("out_of_chips", { balance, min_bet: minimumBet });
}
