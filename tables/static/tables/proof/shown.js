// Compares what the replay page shows with the round as the browser's referee played it.

import { sentence } from "../live/announcer.js";
import { byId, data } from "../page.js";
import { playerName, signed } from "../words.js";
import { difference, failed, passed } from "./findings.js";
import { MOVE_OF } from "./record.js";
import { net, sum } from "./round.js";

// The server and the browser group digits with different kinds of space.
const plain = (text) => text.replace(/\s+/g, " ").trim();

/** The page's data, with the text that the server wrote straight into the page. */
export function readPage() {
  const { id, player, seated, constant, steps } = data;
  return {
    id, player, seated, constant, steps,
    address: location.pathname.split("/").at(-1),
    heading: byId("round-number").textContent,
    net: byId("net").textContent,
    lines: [...byId("events").querySelectorAll("time + span")].map((line) => line.textContent),
  };
}

export function checkShown(page, record, round) {
  const { opening, rules, spots, shared } = round;
  const seated = page.seated && round.players.includes(page.player);
  const counted = seated ? round.spotsOf(page.player) : spots;
  const { game, shoe, commitment } = opening;
  const steps = expectedSteps(page, record, round, seated ? page.player : null);
  const expected = {
    address: record.id,
    id: record.id,
    heading: String(opening.round),
    seated,
    player: seated ? page.player : (opening.owner ?? null),
    constant: {
      table: record.table, round: opening.round, game, shared, spot_count: round.spotCount, rules, shoe, commitment,
    },
    steps,
    lines: steps.map((step) => step.sentence),
    net: plain(signed(round.ending === "voided" ? 0 : sum(counted, net))),
  };
  const shown = {
    ...page,
    steps: page.steps.map((step) => ({ ...step, sentence: plain(step.sentence) })),
    lines: page.lines.map(plain),
    net: plain(page.net),
  };
  const wrong = difference(expected, shown, { allowMore: true });
  return wrong ? failed("shown:failed", wrong) : passed("shown:passed");
}

function expectedSteps(page, record, round, viewer) {
  // A record has no names, so the only check on a name is that it stays the same throughout the replay.
  const holders = page.steps.flatMap(({ frame }) => [...frame.reserved, ...frame.spots]);
  const named = (holder) => ({ ...holder, name: holders.find(({ player }) => player === holder.player)?.name ?? null });
  return round.steps.map(({ event, frame }, index) => {
    const player = event.player ?? frame.spots.find(({ spot }) => spot === event.spot)?.player;
    const name = playerName(named({ player }));
    const other = player === viewer ? {} : { templates: data.verify_phrases.events, name };
    return {
      type: event.type,
      at: record.events[index].at,
      decision: event.type in MOVE_OF,
      automatic: Boolean(event.automatic),
      frame: { ...frame, spots: frame.spots.map(named), reserved: frame.reserved.map(named) },
      sentence: plain(sentence(event, { ...frame, round: round.opening.round }, other)),
    };
  });
}
