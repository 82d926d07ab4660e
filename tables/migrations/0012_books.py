from django.db import migrations, models


def add_book(model: str) -> migrations.RunSQL:
    """On SQLite, `AddField` would copy the whole table, which is slow on a large site."""
    return migrations.RunSQL(
        f"ALTER TABLE tables_{model} ADD COLUMN book text NOT NULL DEFAULT ''",
        f"ALTER TABLE tables_{model} DROP COLUMN book",
        state_operations=[
            migrations.AddField(model, "book", models.TextField(db_default="", default=""))
        ],
    )


class Migration(migrations.Migration):
    dependencies = [("tables", "0011_dates_for_tidying_and_checkpoints")]

    operations = [
        add_book("table"),
        add_book("round"),
        add_book("seat"),
        migrations.RemoveIndex("table", "table_shared"),
        migrations.AddIndex(
            "table",
            models.Index(
                fields=["id"], condition=models.Q(owner=None, book=""), name="table_shared"
            ),
        ),
    ]
