from typing import Any

from django.db import migrations


def drop(apps: Any, editor: Any) -> None:
    """On PostgreSQL, Django adds an index for LIKE to each text key, and every command would pay."""
    if editor.connection.vendor == "postgresql":
        for table in ("tables_table", "tables_round"):
            editor.execute(f"DROP INDEX {editor._create_index_name(table, ['id'], suffix='_like')}")


class Migration(migrations.Migration):
    dependencies = [("tables", "0001_initial")]
    operations = [migrations.RunPython(drop)]
