// Lists what is wrong with the table's layout at the window's present size. `touch` also measures the buttons.
(touch) => {
  const faults = new Set();
  const remembering = (work, known = new Map()) => (node) => (known.has(node) ? known : known.set(node, work(node))).get(node);
  const box = remembering((node) => node.getBoundingClientRect().toJSON());
  const clipped = remembering((node) => node && (getComputedStyle(node).clipPath === "inset(50%)" || clipped(node.parentElement)));
  const seen = (node) => node.checkVisibility({ visibilityProperty: true }) && box(node).width > 0 && !clipped(node);
  const all = (selector) => [...document.querySelectorAll(selector)].filter(seen);
  const name = (node) => `${node.id || node.dataset.play || node.getAttribute("class") || node.tagName} ${node.closest(".seat")?.dataset.spot ?? ""}`.trim();
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  const apart = (these, those, related = (a, b) => a === b) => {
    const others = all(those);
    for (const a of all(these)) for (const b of others) if (overlap(box(a), box(b)) && !related(a, b)) faults.add(`${name(a)} covers ${name(b)}`);
  };
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  const live = document.body.matches(".live");

  const { scrollWidth, scrollHeight } = document.documentElement;
  if (scrollWidth > innerWidth || (live && scrollHeight > innerHeight)) faults.add("the page scrolls");

  const texts = document.createTreeWalker(document.querySelector(".felt"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode.parentElement;
    if (!/\d/.test(texts.currentNode.data) || !seen(node)) continue;
    const matrix = node.getScreenCTM?.();
    const size = parseFloat(getComputedStyle(node).fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
    if (size < 10.95) faults.add(`${name(node)} is ${size.toFixed(1)}px high`);
  }

  for (const node of all(live ? "main :is(a[href], button, input):not(:disabled), .site-menu summary" : ".transport :is(button, input, select)")) {
    const { x, y, width, height } = box(node);
    if (touch && Math.min(width, height) < 43.9) faults.add(`${name(node)} is ${Math.round(width)} by ${Math.round(height)}px`);
    if (!within(box(node), screen)) faults.add(`${name(node)} is off the screen`);
    else if (!node.contains(document.elementFromPoint(x + width / 2, y + height / 2))) faults.add(`${name(node)} is covered`);
  }

  for (const node of document.querySelectorAll(".near :is(.card, .total), .dealer .card, .far .total")) {
    if (!seen(node)) faults.add(`${name(node)} is hidden`);
  }
  const parts = ".fan, .total, .stake, .outcome, .owner, .circle, .seat .name";
  const stage = box(document.querySelector(".stage"));
  for (const node of all(`${parts}, .notice`)) {
    if (!within(box(node), stage) || !within(box(node), screen)) faults.add(`${name(node)} is cut off`);
  }
  const home = (node) => node.closest(".hand") ?? (node.matches(".owner") ? node : node.closest(".seat"));
  apart(parts, parts, (a, b) => home(a) === home(b));
  apart(".notices .notice, .placard, .result", `.seat :is(${parts})`);
  apart(".notices .notice, .placard, .shoe-box", ".dealer :is(.fan, .total), .result");
  apart(".outcome, .automatic, .result", ".total");
  for (const slot of all(".dealer .slot")) {
    if (box(slot).width < 0.38 * box(slot.firstChild).width) faults.add("the dealer's cards are slivers");
  }
  apart(".insurance", ".insurance, .fan, .total");
  apart(".site-brand, .site-meter div, .site-menu summary", ".site-meter div");
  apart("#prompt, #countdown", ".stage, .tool, .control");
  return [...faults];
};
