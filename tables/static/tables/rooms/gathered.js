// Shows the members of a waiting room, each as a chip, in templates/rooms/gathered.html.

import { byId, element } from "../page.js";
import { phrases, playerName } from "../words.js";

export const membersOf = (room) => room.standings.filter(({ left, removed }) => !left && !removed);

/** Whether anyone has been renamed since `before`. Only a reload changes a name that the server rendered. */
export const hasRenamed = (room, before) =>
  before.standings.some((was) => room.standings.some(({ player, name }) => player === was.player && name !== was.name));

/** `you` is the viewer's id. Existing items are reused, so that only a newcomer is animated. */
export function showGathered(room, you = null) {
  const [list, count, members] = [byId("gathered"), byId("gathered-count"), membersOf(room)];
  const shown = new Map([...list.children].map((item) => [Number(item.dataset.player), item]));
  for (const member of members) {
    const { player } = member;
    const item = shown.get(player) ?? list.appendChild(element("li", "", element("div")));
    const name = playerName(member);
    const counter = Object.assign(element("span", "counter", [...name][0].toUpperCase()), { ariaHidden: "true" });
    const roles = [player === room.host && list.dataset.host, player === you && phrases.you.toLowerCase()];
    item.firstChild.replaceChildren(counter, element("bdi", "", name), element("small", "", roles.filter(Boolean).join(", ")));
    item.dataset.player = player;
    shown.delete(player);
  }
  for (const gone of shown.values()) gone.remove();
  const said = members.length > 1 ? `${count.dataset.many} ${members.length}` : count.dataset.one;
  if (count.textContent !== said) count.textContent = said;
}
