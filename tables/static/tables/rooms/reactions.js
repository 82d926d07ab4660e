// Shows each reaction at its sender's seat and name, and runs the buttons of parts/reactions.html if the page has them.

import { motionWanted } from "../drawing/motion.js";
import { byId, element } from "../page.js";
import { recall, remember } from "../storage.js";
import { fill, phrases, playerName } from "../words.js";

const SHOWN_MS = 3000;
// The buttons rest for this long after each use, which keeps a player within the server's limit.
const REST_MS = 3000;
// A screen reader is told of at most one reaction in this time, so that a crowd cannot drown the game.
const SPOKEN_EVERY_MS = 5000;

export class Reactions {
  #muted = recall("reactions-muted") === true;
  #buttons = [...document.querySelectorAll("[data-reaction]")];
  #region = element("p", "visually-hidden");
  #spokenAt = -Infinity;

  /** `send(name)` is called for a button. `elsewhere` is where to show a sender who has no seat or name in sight. */
  constructor({ send, elsewhere } = {}) {
    Object.assign(this, { send, elsewhere });
    this.#region.ariaLive = "polite";
    byId("content").append(this.#region);
    for (const button of this.#buttons) button.addEventListener("click", () => this.#press(button));
    const mute = byId("mute-reactions");
    if (!mute) return;
    mute.checked = this.#muted;
    mute.addEventListener("change", () => {
      remember("reactions-muted", (this.#muted = mute.checked));
      for (const bubble of document.querySelectorAll(".reaction")) bubble.remove();
    });
  }

  show(sent) {
    const reaction = phrases.rooms.reactions[sent.reaction];
    if (this.#muted || !reaction) return;
    const name = playerName(sent);
    const places = [...document.querySelectorAll(`[data-player="${sent.player}"]`)].filter(inSight);
    for (const place of places) bubble(place, reaction.sign);
    if (!places.length && this.elsewhere) bubble(this.elsewhere, element("bdi", "", name), reaction.sign);
    if (performance.now() - this.#spokenAt < SPOKEN_EVERY_MS) return;
    this.#spokenAt = performance.now();
    this.#region.replaceChildren(fill(phrases.rooms.reacts, { name, reaction: reaction.words }));
  }

  #press(button) {
    if (button.ariaDisabled) return;
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    const rest = (value) => this.#buttons.forEach((each) => (each.ariaDisabled = value));
    rest("true");
    setTimeout(rest, REST_MS, null);
    this.send(button.dataset.reaction);
  }
}

/** False for a node that is hidden, or scrolled out of its list. */
function inSight(node) {
  const [own, list] = [node, node.closest(".standings") ?? node].map((each) => each.getBoundingClientRect());
  return own.width > 0 && own.bottom > list.top && own.top < list.bottom;
}

function bubble(place, ...content) {
  const node = element("span", "reaction", ...content);
  node.ariaHidden = "true";
  place.querySelector(":scope > .reaction")?.remove();
  place.append(node);
  if (motionWanted()) node.animate({ scale: [0.3, 1.2, 1], opacity: [0, 1, 1] }, 260);
  setTimeout(() => node.remove(), SHOWN_MS);
}
