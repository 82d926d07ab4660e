// Lists axe's serious and critical findings, each as its rule and the elements at fault.
async () => {
  // Each of axe's rules has a fixed impact, so the slight ones need not be run.
  const slight = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(slight.map(({ id }) => [id, { enabled: false }]));

  // Axe judges contrast only on a plain colour, so the page is made plain while it looks.
  // Animations can do that and then be cancelled, which leaves the page's own styles untouched.
  const changes = [];
  const change = (node, styles) => changes.push(node.animate(styles, { fill: "forwards" }));
  for (const node of document.querySelectorAll("*")) {
    const { backgroundImage, backgroundColor } = getComputedStyle(node);
    if (backgroundImage.includes("gradient")) {
      const [firstSolidColour] = backgroundImage.match(/rgb\(.*?\)|color\([^/]*?\)/) ?? [backgroundColor];
      change(node, { backgroundImage: "none", backgroundColor: firstSolidColour });
    }
    if (node.matches(".baize, svg.print")) change(node, { visibility: "hidden" });
    if (node.matches(".felt")) change(node, { backgroundColor: "var(--felt)" });
  }

  const { violations } = await axe.run({ rules, resultTypes: ["violations"], selectors: false });
  for (const each of changes) each.cancel();
  return violations.map(({ id, nodes }) => [id, nodes.map((node) => node.html)]);
}
