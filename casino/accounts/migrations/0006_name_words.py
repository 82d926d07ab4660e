from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from casino.accounts.access.name_words import entries


def store_words(apps: Any, schema_editor: Any) -> None:
    players, word = apps.get_model(settings.AUTH_USER_MODEL), apps.get_model("accounts", "NameWord")
    names, last = players.objects.order_by("id").values_list("id", "username"), 0
    while some := list(names.filter(id__gt=last)[:2000]):
        word.objects.bulk_create(
            word(player_id=id, word=w) for id, n in some for w in entries(id, n)
        )
        last = some[-1][0]


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_submissions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="NameWord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("word", models.TextField()),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["word", "player"], name="name_word")],
            },
        ),
        migrations.RunPython(store_words, migrations.RunPython.noop),
    ]
