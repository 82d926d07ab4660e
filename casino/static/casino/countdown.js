// Shows each tournament's start in the reader's own time zone, and counts down to it.

const language = document.documentElement.lang;
// The site's clock decides the start, and a phone's own may be wrong.
const skew = Number(document.getElementById("countdown-script").dataset.now) / 1000 - Date.now();
const moment = new Intl.DateTimeFormat(language, {
  weekday: "long", day: "numeric", month: "long", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});

function span(seconds) {
  const pad = (number) => String(Math.floor(number)).padStart(2, "0");
  const days = Math.floor(seconds / 86_400);
  const time = `${Math.floor(seconds / 3600) % 24}:${pad((seconds / 60) % 60)}:${pad(seconds % 60)}`;
  return days ? `${days.toLocaleString(language, { style: "unit", unit: "day", unitDisplay: "long" })}, ${time}` : time;
}

function write(node, text) {
  if (node && node.textContent !== text) node.textContent = text;
}

export function showStarts() {
  for (const time of document.querySelectorAll(".start time")) {
    const start = Date.parse(time.dateTime);
    const timer = time.parentElement.querySelector("[role=timer]");
    const seconds = Math.ceil((start - Date.now() - skew) / 1000);
    write(time, moment.format(start));
    write(timer, seconds > 0 ? timer?.dataset.before.replace("{time}", span(seconds)) : timer?.dataset.due);
  }
}

showStarts();
setInterval(showStarts, 250);
