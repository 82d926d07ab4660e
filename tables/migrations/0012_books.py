from typing import Any

from django.db import migrations, models
from django.db.migrations.operations.base import Operation


def add_book(model: str) -> migrations.RunSQL:
    """On SQLite, `AddField` would copy the whole table, which is slow on a large site."""
    return migrations.RunSQL(
        f"ALTER TABLE tables_{model} ADD COLUMN book text NOT NULL DEFAULT ''",
        f"ALTER TABLE tables_{model} DROP COLUMN book",
        state_operations=[
            migrations.AddField(model, "book", models.TextField(db_default="", default=""))
        ],
    )


def for_the_house_only(model: str, name: str, field: str, **condition: Any) -> list[Operation]:
    index = models.Index(fields=[field], condition=models.Q(book="", **condition), name=name)
    return [migrations.RemoveIndex(model, name), migrations.AddIndex(model, index)]


class Migration(migrations.Migration):
    dependencies = [("tables", "0011_dates_for_tidying_and_checkpoints")]

    operations = [
        add_book("table"),
        add_book("round"),
        add_book("seat"),
        *for_the_house_only("table", "table_shared", "id", owner=None),
        *for_the_house_only("seat", "seat_wins", "net", net__gt=0),
        *for_the_house_only("seat", "seat_large_wins", "ended_at", net__gte=50_000),
    ]
