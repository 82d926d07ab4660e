"""The site speaks English, and each language that has a compiled catalogue."""

import gettext
import struct
from pathlib import Path

from django.conf.locale import LANG_INFO
from django.core.exceptions import ImproperlyConfigured

from casino.settings import environment

LANGUAGE_CODE = "en"
_OWNERS = environment.data_dir() / "locale"
# `makemessages` writes to the first of these folders.
LOCALE_PATHS = [Path(__file__).resolve().parent.parent / "locale", _OWNERS]


def _catalogues(folder: Path) -> list[Path]:
    try:
        return list(folder.glob("*/LC_MESSAGES/django.mo"))
    except PermissionError:
        return []  # A command that needs the data folder gives a clearer error itself.


def _own_name(code: str) -> str:
    name = str(LANG_INFO[code].get("name_local", code)) if code in LANG_INFO else code
    return name[0].upper() + name[1:]


# A damaged catalogue would otherwise fail only later, in a player's request.
for _file in _catalogues(_OWNERS):
    try:
        with _file.open("rb") as _opened:
            gettext.GNUTranslations(_opened)
    except (OSError, LookupError, ValueError, struct.error) as _error:
        raise ImproperlyConfigured(f"{_file} is not a compiled catalogue: {_error}") from None

_codes = {
    file.parents[1].name.lower().replace("_", "-")
    for folder in LOCALE_PATHS
    for file in _catalogues(folder)
}
LANGUAGES = [(code, _own_name(code)) for code in sorted({LANGUAGE_CODE, *_codes})]
