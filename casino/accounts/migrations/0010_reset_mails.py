import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0009_words_run_together"),
        ("ledger", "0011_stacks"),
    ]

    operations = [
        migrations.CreateModel(
            name="ResetMail",
            fields=[
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("site", models.TextField()),
                ("language", models.TextField()),
                ("tries", models.IntegerField()),
                ("tried_at", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
