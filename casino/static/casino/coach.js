// Fetches the coach's report after the history page, which need not wait for it.

const coach = document.getElementById("coach");
const report = coach.querySelector("[aria-busy]");

const reply = await fetch(coach.dataset.source, { redirect: "error" }).catch(() => null);
const text = reply?.ok && (await reply.text());
const endBefore = coach.getBoundingClientRect().bottom;
if (text) report.innerHTML = text;
else report.firstElementChild.textContent = coach.dataset.failure;
report.removeAttribute("aria-busy");

// On a phone the charts are several screens long, and the list of rounds comes after them.
if (matchMedia("(max-width: 760px)").matches) report.querySelector("details")?.removeAttribute("open");

// WebKit has no scroll anchoring, so the report would push the rounds away from someone reading them.
if (scrollY > 0 && endBefore < innerHeight) scrollBy(0, coach.getBoundingClientRect().bottom - endBefore);
