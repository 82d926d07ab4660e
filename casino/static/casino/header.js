// Keeps the header's balance, net result and time played current.

const balance = document.getElementById("header-balance");
const net = document.getElementById("session-net");
const clock = document.getElementById("session-clock");
const menu = document.querySelector(".site-menu");
let ticking = false;
let fetches = 0;

export function chips(cents, signDisplay = "auto") {
  const format = { minimumFractionDigits: cents % 100 ? 2 : 0, signDisplay };
  return (cents / 100).toLocaleString(document.documentElement.lang, format).replace("-", "−");
}

function startClock() {
  if (ticking) return;
  ticking = true;
  const began = Date.now() - clock.dataset.seconds * 1000;
  const pad = (number) => String(Math.floor(number)).padStart(2, "0");
  setInterval(() => {
    const seconds = Math.round((Date.now() - began) / 1000);
    clock.textContent = `${Math.floor(seconds / 3600)}:${pad((seconds / 60) % 60)}:${pad(seconds % 60)}`;
  }, 1000);
}

function showNet(cents) {
  net.dataset.cents = cents;
  net.textContent = chips(cents, "exceptZero");
}

/** Asks the server for the net result, since a missed round counts towards it but a top-up does not. */
async function fetchNet() {
  const turn = ++fetches;
  const text = await fetch(location.href).then((reply) => reply.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(net.id);
  if (fresh && turn === fetches) showNet(Number(fresh.dataset.cents));
}

/** Adds a round's result, in cents, to the net result. */
export function addToNet(cents) {
  net.dataset.worth = Number(net.dataset.worth) + cents;
  showNet(Number(net.dataset.cents) + cents);
}

/** Shows the balance. If the player's chips changed by more than the rounds seen, fetches the net result. */
export function showWallet(wallet) {
  const worth = wallet.balance + wallet.held;
  if (worth !== Number(net.dataset.worth)) fetchNet();
  net.dataset.worth = worth;
  balance.dataset.cents = wallet.balance;
  balance.textContent = chips(wallet.balance);
  startClock();
}

if (clock && "running" in clock.dataset) startClock();

document.addEventListener("click", (event) => {
  if (menu?.open && !menu.contains(event.target)) menu.open = false;
});
menu?.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
