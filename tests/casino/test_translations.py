import gettext
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.services import program
from tests.support.site import ROOT

CATALOGUE = "casino/locale/fr/LC_MESSAGES/django"


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    """A copy of the source, with one new string, after `make translations`."""
    program("msgfmt", "gettext")
    copy = tmp_path_factory.mktemp("source")
    for folder in ("casino", "ledger", "tables", "templates"):
        shutil.copytree(ROOT / folder, copy / folder)
    (copy / "templates/new.html").write_text('{% translate "Roulette" %}')
    (copy / f"{CATALOGUE}.mo").unlink()
    manage = shutil.copy(ROOT / "manage.py", copy)
    for command in (["makemessages", "--locale", "fr"], ["compilemessages"]):
        subprocess.run([sys.executable, manage, *command], cwd=copy, check=True)
    return copy


def compiled(root):
    with (root / f"{CATALOGUE}.mo").open("rb") as file:
        return vars(gettext.GNUTranslations(file))["_catalog"] | {"": "Its header holds a date."}


@pytest.mark.slow
def test_only_the_new_string_lacks_french(refreshed):
    command = ["msgattrib", "--no-wrap", "--untranslated", refreshed / f"{CATALOGUE}.po"]
    lacking = subprocess.check_output(command, text=True)
    assert re.findall(r'^msgid (?:""\n)?"(.+)"', lacking, re.MULTILINE) == ["Roulette"]


@pytest.mark.slow
def test_the_compiled_catalogue_is_up_to_date(refreshed):
    assert compiled(ROOT) == compiled(refreshed), "Run `make translations`."
