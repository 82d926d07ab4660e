from typing import Any

from django.conf import settings
from django.db import migrations, models


def reference(to: str, related_name: str = "+") -> "models.ForeignKey[Any, Any]":
    return models.ForeignKey(
        to, models.DO_NOTHING, related_name=related_name, db_constraint=False, db_index=False
    )


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0012_books"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Room",
            fields=[
                ("version", models.IntegerField()),
                ("hash", models.BinaryField(max_length=32)),
                ("at", models.BigIntegerField()),
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("status", models.TextField()),
                ("host", reference(settings.AUTH_USER_MODEL)),
                ("game", models.TextField()),
                ("chips", models.BigIntegerField()),
                ("rounds", models.IntegerField(null=True)),
                ("ending", models.TextField(null=True)),
                ("watch_label", models.TextField()),
                ("created_at", models.BigIntegerField(db_index=True)),
                ("ended_at", models.BigIntegerField(null=True)),
                ("state", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["id"], condition=models.Q(ended_at=None), name="room_open"
                    ),
                    models.Index(fields=["host", "created_at"], name="room_hosts"),
                    models.Index(fields=["at"], name="room_moved"),
                ]
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "room_id",
                        "player_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("room", reference("tables.room", "members")),
                ("player", reference(settings.AUTH_USER_MODEL)),
                ("joined_at", models.BigIntegerField()),
                ("presence", models.TextField()),
                ("table", models.TextField(null=True)),
                ("chips", models.BigIntegerField(null=True)),
                ("place", models.IntegerField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["player", "joined_at"], name="member_rooms")]
            },
        ),
        migrations.AddIndex(
            model_name="table",
            index=models.Index(
                fields=["book"], condition=models.Q(book__gt=""), name="table_in_room"
            ),
        ),
    ]
