from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0024_course_results"),
    ]

    operations = [
        migrations.CreateModel(
            name="OwedAtMidnight",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "at",
                        "is_bot",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("at", models.BigIntegerField()),
                ("is_bot", models.BooleanField()),
                ("balance", models.BigIntegerField()),
                ("held", models.BigIntegerField()),
                ("is_whole", models.BooleanField()),
            ],
        ),
    ]
