// A room's standings as a list, and how far the room has got.

import { element, spoken } from "../page.js";
import { chips, fill, phrases, playerName } from "../words.js";

const words = phrases.rooms;

/** Such as "Round 3 of 10". */
export function progress({ status, rounds, rounds_left: left }) {
  if (status === "ended") return words.over;
  if (rounds === null) return words.noEnd;
  return left <= 1 ? words.lastRound : fill(words.roundOf, { round: rounds - left + 1, rounds });
}

function remarks({ out, left, removed, fresh_stacks: count }) {
  const fresh = count > 1 ? fill(words.freshStacks, { count }) : count && words.freshStack;
  return [removed ? words.removed : left ? words.left : out && words.out, fresh].filter(Boolean).join(", ");
}

export class Standings {
  #rows = new Map(); // A player keeps their row, so that a reaction stays on it while the list changes.

  /** `list` is an `ol`. The row of the player `you` is marked. */
  constructor(list, { you = null } = {}) {
    Object.assign(this, { list, you });
    list.classList.add("standings");
  }

  show({ standings }) {
    this.#rows = new Map(standings.map((standing) => [standing.player, this.#row(standing)]));
    const rows = [...this.#rows.values()];
    const moved = rows.length !== this.list.children.length || rows.some((row, index) => row !== this.list.children[index]);
    if (moved) this.list.replaceChildren(...rows);
  }

  #row(standing) {
    const { player, place, out } = standing;
    const row = this.#rows.get(player) ?? element("li", "", element("span"));
    const said = remarks(standing);
    Object.assign(row.dataset, { player, place });
    row.classList.toggle("own", player === this.you);
    row.classList.toggle("out", out);
    row.firstChild.replaceChildren(
      element("span", "standing-place", String(place)),
      " ",
      element(
        "span",
        "standing-name",
        element("bdi", "", playerName(standing)),
        player === this.you && spoken(` (${phrases.you})`),
        said && element("small", "", ` ${said}`),
      ),
      " ",
      element("b", "standing-chips", chips(standing.chips)),
    );
    return row;
  }
}
