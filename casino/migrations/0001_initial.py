from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="LastRun",
            fields=[
                (
                    "job",
                    models.TextField(
                        choices=[
                            ("backup", "Backup"),
                            ("tidying", "Tidying"),
                            ("checkpoint", "Checkpoint"),
                            ("audit", "Audit"),
                            ("packing", "Packing"),
                            ("casino backup", "Backup Command"),
                            ("casino save-keys", "Save Keys Command"),
                        ],
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("finished_at", models.BigIntegerField(null=True)),
                ("held_until", models.BigIntegerField(default=0)),
                ("detail", models.TextField(default="")),
                ("added_at", models.BigIntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
