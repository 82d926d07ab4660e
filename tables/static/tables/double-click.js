// Keeps a double click on one control.

/** The first click may bring up a new question, or a new page. The second must not answer it. */
export function ignoreStrayClicks() {
  let pressed;
  const check = (event) => {
    const control = event.target.closest("a, button");
    if (event.detail < 2) pressed = control;
    if (control === pressed) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("click", check, { capture: true });
}
