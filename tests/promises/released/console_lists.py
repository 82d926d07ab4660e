"""Reads who did what from the console's lists, as a member of staff sees it."""

import html
import re

# Between them, these show every kind of action that is recorded outside the ledger.
KINDS = (
    "alarms", "floor", "adjustments", "protection", "accounts", "audits", "resends", "commands",
    "keys", "launches", "staff", "transfers",
)  # fmt: skip


def who_did_what(console):
    """Each list's rows. The sentences that describe an action are left out, as they may change."""
    lists = {
        kind: [
            " | ".join(map(_text, [when, concerning, *re.findall("<q>(.*?)</q>", details), by]))
            for when, _, concerning, details, by in _rows(console, "significant", f"?kind={kind}")
        ]
        for kind in KINDS
    }
    return lists | {
        "looks": [" | ".join(map(_text, row)) for row in _rows(console, "who-looked", "")]
    }


def _rows(console, name, query):
    while query is not None:
        page = console.open(f"/admin/{name}/{query}")
        page.raise_for_status()
        for row in re.findall(r"(?s)<tr\b.*?</tr>", page.text):
            # A row of one cell holds the link to the next page, or says that the list is empty.
            if len(cells := re.findall(r"(?s)<td\b[^>]*>(.*?)</td>", row)) > 1:
                yield cells
        older = re.search(r'href="(\?[^"]*\bbefore=[^"]+)"', page.text)
        query = older and html.unescape(older[1])


def _text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
