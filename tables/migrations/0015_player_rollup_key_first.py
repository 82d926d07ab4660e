from typing import Any

from django.db import migrations

TABLE = "tables_playerrollup"
PLAYER = '"player_id" bigint NOT NULL, '


def put_player_before_sums(apps: Any, editor: Any) -> None:
    """Makes the table again, with the last column of its key moved up among the others.

    If a table without row ids ends with a column of its key, SQLite 3.40's integrity check finds
    NULLs that are not there. `casino restore` runs that check, and would refuse a sound backup.
    """
    if editor.connection.vendor != "sqlite":
        return
    model = apps.get_model("tables", "PlayerRollup")
    creation = editor.table_sql(model)[0].replace(PLAYER, "")
    creation = creation.replace('"table" text', f'{PLAYER}"table" text')
    columns = ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields)
    editor.execute(f"ALTER TABLE {TABLE} RENAME TO old_rollups")
    editor.execute(f"{creation} WITHOUT ROWID")
    editor.execute(f"INSERT INTO {TABLE} ({columns}) SELECT {columns} FROM old_rollups")
    editor.execute("DROP TABLE old_rollups")


class Migration(migrations.Migration):
    dependencies = [("tables", "0014_reactions")]

    operations = [migrations.RunPython(put_player_before_sums)]
