"""The values in docs/formats/vectors.md, read from the page."""

import json
import re
from pathlib import Path

_PAGE = (Path(__file__).parents[2] / "docs/formats/vectors.md").read_text()
_events, CHECKPOINT_LINE, RECEIPT, _round = re.findall(r"```json\n(.*?)```", _PAGE, re.DOTALL)

HASHED_BYTES, SIGNED_MESSAGE, RECEIPT_MESSAGE = re.findall(r"```text\n(.*?)```", _PAGE, re.DOTALL)
EVENTS = [json.loads(line) for line in _events.splitlines()]
ROUND = json.loads(_round)
VALUES = dict(re.findall(r"^\| ([a-z' ]+) \| `(\w+)` \|$", _PAGE, re.MULTILINE))
# Each has the message, the start of its HMAC, the cards left, the position and the card.
DRAWS = re.findall(r"^\| `(\S+)` \| `(\w+)…` \| (\d+) \| (\d+) \| `(\w\w)` \|", _PAGE, re.MULTILINE)
