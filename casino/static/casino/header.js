// Keeps the header's balance, net result and time played current.

const balance = document.getElementById("header-balance");
const net = document.getElementById("session-net");
const clock = document.getElementById("session-clock");
const menu = document.querySelector(".site-menu");
let ticking = false;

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

/** Shows a wallet, in cents. With `fromCashier`, its change is not counted as won or lost. */
export function showWallet(wallet, { fromCashier = false } = {}) {
  if (!balance) return;
  const worth = wallet.balance + wallet.held;
  const result = Number(net.dataset.cents) + (fromCashier ? 0 : worth - net.dataset.worth);
  Object.assign(net.dataset, { cents: result, worth });
  net.textContent = chips(result, "exceptZero");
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
