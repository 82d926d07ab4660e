"""Measures the table or its replay at every size of screen, by resizing one page."""

from pathlib import Path

MEASURE = Path(__file__).with_name("layout_faults.js").read_text()
PHONES = [(320, 568), (568, 320), (360, 640), (640, 360), (390, 844), (844, 390)]
TABLETS = [(768, 1024), (1024, 768)]
DESKTOPS = [(1366, 650), (1440, 900)]


def layout_faults(page):
    """What is wrong at each size. The page is left at the smallest."""
    # Painting the cloth at each size takes most of the time, and it has no part in the layout.
    page.locator(".baize").evaluate("baize => baize.hidden = true")
    found = {}
    for width, height in reversed(PHONES + TABLETS + DESKTOPS):
        page.set_viewport_size({"width": width, "height": height})
        found[width, height] = page.evaluate(MEASURE, (width, height) not in DESKTOPS)
    return {size: faults for size, faults in found.items() if faults}
