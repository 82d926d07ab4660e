// Keeps the header's balance, net result and time played current, with the links to open hands and
// tournaments, and the offer of a top-up.

export const language = document.documentElement.lang; // Read once, since a browser's translator changes it.
const balance = document.getElementById("header-balance");
const net = document.getElementById("session-net");
const clock = document.getElementById("session-clock");
const menu = document.querySelector(".site-menu");
const REST_MS = 30 * 60_000;
const { url, player, version } = document.getElementById("open-hands")?.dataset ?? {};
const ASK_EVERY_MS = 3000;
let seen = version; // The version of the wallet that the page shows, then `_` and a mark for each tournament.
let atTable = false;
let began; // When the time played was zero, by performance.now(), which never goes back.
let lastPlayed = Date.now(); // Unlike performance.now(), this counts the time that a device sleeps.
let fetches = 0;

export function chips(cents, signDisplay = "auto") {
  const format = { minimumFractionDigits: cents % 100 ? 2 : 0, signDisplay };
  return (cents / 100).toLocaleString(language, format).replace("-", "−");
}

function tick() {
  const seconds = (performance.now() - began) / 1000;
  const pad = (number) => String(Math.floor(number)).padStart(2, "0");
  clock.textContent = `${Math.floor(seconds / 3600)}:${pad((seconds / 60) % 60)}:${pad(seconds % 60)}`;
}

/** Sets the time played. It goes back only after a rest, and not for the time that a reply took. */
function setClock(seconds) {
  const start = performance.now() - seconds * 1000;
  if (began === undefined) setInterval(tick, 1000);
  if (began === undefined || start < began || start - began > REST_MS) began = start;
}

function showNet(cents) {
  net.dataset.cents = cents;
  net.textContent = chips(cents, "exceptZero");
}

/** Updates the links and the offer, and returns the server's fresh parts. There are none if the wallet is still `since`. */
async function fetchParts(since = "") {
  const query = new URLSearchParams({ player, since, path: location.pathname, page_language: language });
  const asked = fetch(`${url}?${query}`, { signal: AbortSignal.timeout(10_000) });
  const text = await asked.then((reply) => (reply.ok ? reply.text() : "")).catch(() => "");
  const parts = new DOMParser().parseFromString(text, "text/html");
  if (!parts.getElementById("open-hands")) return null;
  seen = parts.getElementById("open-hands").dataset.version;
  for (const id of ["open-hands", "own-standing"]) {
    const [shown, fresh] = [document.getElementById(id), parts.getElementById(id)];
    // A part that says the same is left alone, since it may hold the focus.
    if (shown && shown.textContent !== fresh.textContent) shown.replaceWith(fresh);
  }
  return parts;
}

/** Brings the net result and the time played up to date, and returns the parts that it used. */
async function refresh(since) {
  const turn = ++fetches;
  const parts = await fetchParts(since);
  if (!parts || turn !== fetches) return null;
  showNet(Number(parts.getElementById(net.id).dataset.cents));
  const played = parts.getElementById(clock.id).dataset;
  if ("running" in played) setClock(played.seconds);
  return parts;
}

/** A table sets the figures itself as its cards land. Fresher ones would give the result away. */
export function leaveFiguresToTable() {
  atTable = true;
}

/** Catches up with what the player has done on other pages. */
export async function keepUp(since) {
  if (atTable || !net) return fetchParts(since);
  const parts = await refresh(since);
  if (parts) showBalance(Number(parts.getElementById(balance.id).dataset.cents));
}

async function keepAsking() {
  // A table hears of a new bet elsewhere through its socket, so it asks only while it links to one, or a
  // tournament may start.
  const isQuiet = atTable && document.getElementById("open-hands").hidden && !seen.includes("_");
  if (!document.hidden && !isQuiet) await keepUp(seen);
  setTimeout(keepAsking, ASK_EVERY_MS);
}

function showBalance(cents) {
  balance.dataset.cents = cents;
  balance.textContent = chips(cents);
}

/** Adds a round's result, in cents, to the net result. */
export function addToNet(cents) {
  net.dataset.worth = Number(net.dataset.worth) + cents;
  showNet(Number(net.dataset.cents) + cents);
}

/**
 * Shows the balance. If the player's chips changed by more than the rounds seen, or they may have
 * rested, asks the server for the rest: a missed round counts towards the net, but a top-up does not.
 */
export function showWallet(wallet) {
  const worth = wallet.balance + wallet.held;
  if (worth !== Number(net.dataset.worth) || Date.now() - lastPlayed > REST_MS) refresh();
  net.dataset.worth = worth;
  lastPlayed = Date.now();
  showBalance(wallet.balance);
  if (wallet.held && began === undefined) setClock(0);
}

if (clock && "running" in clock.dataset) setClock(clock.dataset.seconds);

if (url) {
  setTimeout(keepAsking, ASK_EVERY_MS);
  document.addEventListener("visibilitychange", () => document.hidden || keepUp(seen));
  // The Back button shows a page as it was before the player went to the table.
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") keepUp();
  });
}

document.addEventListener("click", (event) => {
  if (menu?.open && !menu.contains(event.target)) menu.open = false;
});
menu?.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
