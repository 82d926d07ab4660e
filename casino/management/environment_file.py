"""Reads a file as systemd's EnvironmentFile= does, so that commands get the services' settings.

A shell or a dotenv library would read spaces, quotes, $, & or # in a password differently.
"""

import re
from pathlib import Path

_QUOTED = re.compile(r"""(?:'([^']*)'|"((?:\\.|[^"\\])*)")[ \t]*""", re.DOTALL)
_LINE = re.compile(
    rf"""[ \t]*(?:
        [#;](?:[^\r\n]*[^\\\r\n])?  # Versions of systemd differ on a comment that ends in \.
        | (?P<name>[A-Za-z_]\w*)[ \t]*=[ \t]*+
          (?P<quoted>(?:{_QUOTED.pattern})*+)
          (?!['"])(?P<bare>(?:\\.|[^\\\r\n])*?)[ \t]*
    )?(?:[\r\n]|\Z)""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)


def read(path: Path) -> dict[str, str]:
    """Raises ValueError for a line that systemd would skip or misread."""
    text, position, variables = path.read_bytes().decode(), 0, {}
    while position < len(text):
        line = _LINE.match(text, position)
        if not line:
            number = text.count("\n", 0, position) + 1
            raise ValueError(
                f"line {number} must be NAME=value, with its quotes closed. "
                "systemd accepts neither `export` nor a byte order mark."
            )
        if line["name"]:
            variables[line["name"]] = _value(line["quoted"], line["bare"])
        position = line.end()
    return variables


def _value(quoted: str, bare: str) -> str:
    """A backslash continues a line or escapes a character (in double quotes, only a few)."""
    parts = [
        single + re.sub(r'\\(?:\n|(["\\`$]))', r"\1", double)
        for single, double in _QUOTED.findall(quoted)
    ]
    return "".join(parts) + re.sub(r"\\(?:[\r\n]|(.))", r"\1", bare)
