"""Keeps the French catalogues in step with the source. It needs a checkout and GNU gettext."""

import gettext
import io
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
_KEYWORDS = (
    "gettext_noop", "gettext_lazy", "ngettext_lazy:1,2", "pgettext:1c,2", "pgettext_lazy:1c,2",
    "npgettext:1c,2,3",
)  # fmt: skip
_MSGID = re.compile(r'^msgid (?:""\n)?(".+")', re.MULTILINE)  # The header has an empty one.
_LAYOUT = ("--no-location", "--no-wrap", "--sort-output")


class Catalogue(NamedTuple):
    app: str
    folders: tuple[str, ...]
    left_out: tuple[str, ...] = ()

    @property
    def po(self) -> Path:
        return ROOT / self.app / "locale/fr/LC_MESSAGES/django.po"

    @property
    def mo(self) -> Path:
        return self.po.with_suffix(".mo")

    def sources(self) -> list[Path]:
        return sorted(
            path
            for folder in self.folders
            for path in (ROOT / folder).rglob("*")
            if path.suffix in (".py", ".html", ".txt")
            and not any(path.is_relative_to(ROOT / other) for other in self.left_out)
        )


# The console is in English only.
CATALOGUES = (
    Catalogue(
        "casino",
        ("casino", "ledger", "templates"),
        left_out=("casino/console", "templates/admin", "templates/console", "templates/tables"),
    ),
    Catalogue("tables", ("tables", "templates/tables")),
)


def refresh(catalogue: Catalogue) -> None:
    """Adds new strings to the .po, drops those that are gone, and compiles the .mo."""
    po = _merged(catalogue)
    catalogue.po.write_bytes(po)
    catalogue.mo.write_bytes(_compiled(po))


def faults(catalogue: Catalogue) -> list[str]:
    po = _merged(catalogue)
    found = [
        f"{catalogue.app}: no French for {text}"
        for wanted in ("--untranslated", "--only-fuzzy")
        for text in _MSGID.findall(_run("msgattrib", "--no-wrap", wanted, text=po).decode())
    ]
    if not catalogue.mo.exists() or messages(catalogue.mo.read_bytes()) != messages(_compiled(po)):
        found.append(f"{catalogue.app}: django.mo is out of date; run `casino translations`")
    return found


def messages(mo: bytes) -> dict[object, str]:
    """What a .mo says, since two versions of gettext may write it in different bytes."""
    return dict(vars(gettext.GNUTranslations(io.BytesIO(mo)))["_catalog"])


def _merged(catalogue: Catalogue) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        copies = []
        for number, path in enumerate(catalogue.sources()):
            text = path.read_text("utf-8")
            copies.append(copy := Path(folder, f"{number}-{path.name}"))
            copy.write_text(text if path.suffix == ".py" else templatize(text), "utf-8")
        keywords = [f"--keyword={keyword}" for keyword in _KEYWORDS]
        options = ("--language=Python", "--from-code=UTF-8", "--output=-", *keywords)
        template = _run("xgettext", *options, *copies)
    merged = _run("msgmerge", "--quiet", "--no-fuzzy-matching", catalogue.po, "-", text=template)
    kept = _run("msgattrib", "--no-obsolete", *_LAYOUT, text=merged)
    return re.sub(rb'"POT-Creation-Date.*\n', b"", kept)  # It would differ on every run.


def _compiled(po: bytes) -> bytes:
    return _run("msgfmt", "--check-format", "--output-file=-", "-", text=po)


def _run(*command: str | Path, text: bytes = b"") -> bytes:
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout
