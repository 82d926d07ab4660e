import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0010_notable_events_by_type"),
    ]

    operations = [
        migrations.CreateModel(
            name="Stack",
            fields=[
                ("version", models.IntegerField()),
                ("hash", models.BinaryField(max_length=32)),
                ("at", models.BigIntegerField()),
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("book", models.TextField()),
                ("balance", models.BigIntegerField()),
                ("held", models.BigIntegerField()),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["at"], name="stack_moved"),
                    models.Index(fields=["player", "book"], name="stacks_of_a_player"),
                ],
            },
        ),
    ]
