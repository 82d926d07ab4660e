"""The map in docs/develop/database.md has every table, and no other."""

import re

from django.apps import apps
from django.db.migrations.recorder import MigrationRecorder

from tests.support.site import ROOT


def test_the_map_names_each_table_once():
    page = (ROOT / "docs/develop/database.md").read_text()
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    models = [*apps.get_models(include_auto_created=True), MigrationRecorder.Migration]
    tables = {model._meta.db_table for model in models}
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(tables)
