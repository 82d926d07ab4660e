// What a room may order during a round, in the browser's referee.

import { dealIfAllReady, returnBets } from "./betting.js";
import { insure, nextTurn, startPlayIfAnswered } from "./dealing.js";
import { demand } from "./round.js";

export const NEWEST_ROOM_ENGINE = 2;
export const ROOM_ORDERS = { seat, unseat, restack };

function seat(round, { player, stack }) {
  demand(round.seating && !round.inTournament && Number.isInteger(player) && !round.member(player) && isStack(stack));
  const { members } = round.seating;
  let spot = 1;
  while (members.some((member) => member.spot === spot)) spot++;
  demand(spot <= round.spotCount);
  members.splice(spot - 1, 0, { spot, player, stack });
  round.emit("member_seated", { player, stack, amount: stack, spot });
}

function unseat(round, { player }) {
  const member = stayingMember(round, player);
  if (hasCards(round, player)) {
    member.leaving = true;
    round.emit("unseat_ordered", { player });
    if (round.seating.engine >= 2) playFor(round, player);
    return;
  }
  returnBet(round, player);
  round.seating.members = round.seating.members.filter((other) => other !== member);
  round.emit("member_unseated", { player, stack: 0, amount: -member.stack });
  if (round.inTournament && !round.membersIn.length && !round.seating.waiting) {
    round.seating.waiting = true;
    round.emit("wait_started");
  }
  if (round.stage === "betting") dealIfAllReady(round);
}

/** No one waits for a member who has gone. If their turn is still to come, they stand then. */
function playFor(round, player) {
  const [spot] = round.spotsOf(player);
  spot.automatic = true;
  if (round.stage === "insurance" && spot.insurance === null) {
    insure(round, spot, 0, true);
    startPlayIfAnswered(round);
  } else if (round.turn?.spot === spot) {
    nextTurn(round);
  }
}

function restack(round, { player, stack }) {
  const member = stayingMember(round, player);
  demand(!round.inTournament && isStack(stack) && !member.next_stack);
  if (hasCards(round, player)) {
    member.next_stack = stack;
    return round.emit("restack_ordered", { player, stack });
  }
  returnBet(round, player);
  const amount = stack - member.stack;
  member.stack = stack;
  round.emit("member_restacked", { player, stack, amount });
  if (round.stage === "betting") dealIfAllReady(round);
}

const isStack = (stack) => Number.isInteger(stack) && stack > 0;
const hasCards = (round, player) => round.stage !== "betting" && round.spotsOf(player).length > 0;

function stayingMember(round, player) {
  const member = round.member(player);
  demand(member && !member.leaving);
  return member;
}

function returnBet(round, player) {
  if (round.spotsOf(player).length) returnBets(round, player, "room", true);
}
