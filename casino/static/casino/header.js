// Keeps the header's balance, net result and time played current, and the links to open hands.

const language = document.documentElement.lang; // Read once, since a browser's translator changes it.
const balance = document.getElementById("header-balance");
const net = document.getElementById("session-net");
const clock = document.getElementById("session-clock");
const menu = document.querySelector(".site-menu");
const REST_MS = 30 * 60_000;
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

/** Brings the header up to date, and returns the fresh copy of the page that it used. */
async function refresh() {
  const turn = ++fetches;
  const text = await fetch(location.href, { cache: "no-store" }).then((reply) => reply.text()).catch(() => "");
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!page.getElementById(net.id) || turn !== fetches) return null;
  showNet(Number(page.getElementById(net.id).dataset.cents));
  const played = page.getElementById(clock.id).dataset;
  if ("running" in played) setClock(played.seconds);
  document.getElementById("open-hands").replaceWith(page.getElementById("open-hands"));
  return page;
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

// The Back button shows a page as it was before the player went to the table.
addEventListener("pageshow", async ({ persisted }) => {
  const cameBack = persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const page = clock && cameBack && (await refresh());
  if (!page) return;
  net.dataset.worth = page.getElementById(net.id).dataset.worth;
  showBalance(Number(page.getElementById(balance.id).dataset.cents));
});

document.addEventListener("click", (event) => {
  if (menu?.open && !menu.contains(event.target)) menu.open = false;
});
menu?.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
