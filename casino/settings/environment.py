"""Reads the environment, naming the variable whenever its value cannot be used."""

import os
from pathlib import Path

import platformdirs
from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def whole_number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not {value!r}")
    return int(value)


def data_dir() -> Path:
    try:
        given = text("CASINO_DATA_DIR")
        folder = given or platformdirs.user_data_dir("vingt-et-un", appauthor=False)
        path = Path(folder).expanduser()
    except RuntimeError:
        problem = "This user has no home folder, so set CASINO_DATA_DIR to a full path."
        raise ImproperlyConfigured(problem) from None
    return path.resolve()
