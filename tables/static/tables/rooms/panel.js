// The panel beside a room's table. On a small screen, a strip of leaders takes its place and opens it.

import { byId } from "../page.js";
import { Reactions } from "./reactions.js";
import { Standings, progress } from "./standings.js";

const LEADERS = 10; // The strip shows as many of these as fit.

export class Panel {
  #root = byId("beside");
  #you;

  constructor(you, react) {
    this.#you = you;
    this.standings = new Standings(byId("standings"), { you });
    this.leaders = new Standings(byId("leaders"), { you });
    const strip = byId("leaders").parentElement;
    const send = (name) => {
      this.close();
      react(name);
    };
    this.reactions = new Reactions({ send, elsewhere: strip });
    strip.addEventListener("click", () => this.#root.showPopover());
    // A tablet that is turned on its side gains room for the panel, which must then stop floating.
    new ResizeObserver(() => strip.offsetWidth || this.close()).observe(strip);
  }

  show(room) {
    this.standings.show(room);
    this.leaders.show({ standings: room.standings.slice(0, LEADERS) });
    byId("progress").textContent = progress(room);
    byId("as-host").hidden = room.host !== this.#you;
    byId("as-member").hidden = room.host === this.#you;
  }

  /** Uncovers the felt on a small screen. On a large one, the panel stays where it is. */
  close() {
    this.#root.togglePopover(false);
  }
}
