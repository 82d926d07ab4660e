// Fetches the coach's report after the history page, which need not wait for it.

const coach = document.getElementById("coach");
const report = coach.querySelector("[aria-busy]");

const reply = await fetch(coach.dataset.source, { redirect: "error" }).catch(() => null);
if (reply?.ok) report.innerHTML = await reply.text();
else report.firstElementChild.textContent = coach.dataset.failure;
report.removeAttribute("aria-busy");

// On a phone the charts are several screens long, and the list of rounds comes after them.
if (matchMedia("(max-width: 760px)").matches) report.querySelector("details")?.removeAttribute("open");
