// A step of the counting course: the time that answers take, and the results of the latest sets.

import { byId, data, element, post } from "../page.js";
import { recall, remember } from "../storage.js";
import { fill } from "../words.js";

const { course, words } = data;
const format = (options) => new Intl.NumberFormat(document.documentElement.lang, options).format;
const percent = format({ style: "percent" });
const seconds = format({ style: "unit", unit: "second", minimumFractionDigits: 1, maximumFractionDigits: 1 });
const wholeSeconds = format({ style: "unit", unit: "second", maximumFractionDigits: 0 });
const pace = (result) => seconds(result.milliseconds / result.asked / 1000);
const when = new Intl.DateTimeFormat(document.documentElement.lang, { day: "numeric", month: "short" }).format;

/** Counts up and sets no limit, so that nobody is shut out. It waits while the tab is hidden. */
export class Stopwatch {
  #spent = 0;
  #since = null;

  constructor() {
    document.addEventListener("visibilitychange", () => {
      if (this.#since === null) return;
      if (document.hidden) this.#spent += performance.now() - this.#since;
      this.#since = performance.now();
    });
    setInterval(() => (byId("clock").textContent = wholeSeconds(this.milliseconds / 1000)), 250);
  }

  get milliseconds() {
    const running = this.#since !== null && !document.hidden;
    return Math.round(this.#spent + (running ? performance.now() - this.#since : 0));
  }

  start() {
    this.#since = performance.now();
  }

  stop() {
    this.#spent = this.milliseconds;
    this.#since = null;
  }

  reset() {
    this.#spent = 0;
  }
}

// A visitor has no account to keep results in, so their browser does.
const key = `course:${course?.step}`;
let results = course?.address ? course.results : (recall(key) ?? []);

export function showResults() {
  byId("results").hidden = !results.length;
  const rows = results.map((result) => {
    const cells = [when(new Date(result.at)), percent(result.right / result.asked), pace(result)];
    return element("tr", "", ...cells.map((text) => element("td", "", text)));
  });
  byId("result-rows").replaceChildren(...rows.reverse());
}

export async function keepResult(score) {
  const result = { step: course.step, ...score };
  const last = results.at(-1);
  results = [...results, { ...result, at: new Date().toISOString() }].slice(-course.kept);
  const before = last && { pace: pace(last), share: percent(last.right / last.asked) };
  byId("pace").textContent = `${fill(words.pace, { pace: pace(result) })} ${last ? fill(words.before, before) : ""}`;
  showResults();
  if (!course.address) return remember(key, results);
  const reply = await post(course.address, result).catch(() => null);
  byId("unsaved").textContent = reply?.ok ? "" : words.unsaved;
}
