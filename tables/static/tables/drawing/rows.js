// Divides the rows of a small felt among the spots that hold cards. styles/rows.css does the rest.

// How much of its row a spot takes, by its number of hands. Three or four hands may lie two by two.
const WIDTHS = [0, 1, 1.6, 1.9, 1.9];

/** The player's own hands get the near row, and everyone else's the far one. */
export function shareRows(seats, frame, player) {
  const isNear = (seat) => !frame.shared || seat.played?.player === player;
  divide(seats.filter(isNear), "near", (hands) => WIDTHS[hands]);
  divide(seats.filter((seat) => !isNear(seat)), "far", (hands) => Math.min(hands, 1));
}

function divide(seats, row, widthFor) {
  const widths = seats.map((seat) => widthFor(Number(seat.hands.dataset.hands)));
  const whole = widths.reduce((total, width) => total + width, 0) || 1;
  let from = 0;
  seats.forEach(({ hands }, index) => {
    hands.className = `hands ${row}`;
    hands.style.setProperty("--from", from / whole);
    hands.style.setProperty("--share", widths[index] / whole);
    from += widths[index];
  });
}
