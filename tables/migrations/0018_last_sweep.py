from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tables", "0017_attempt_counts")]

    operations = [
        migrations.CreateModel(
            name="LastSweep",
            fields=[
                ("id", models.IntegerField(primary_key=True, serialize=False)),
                ("at", models.BigIntegerField()),
            ],
        ),
    ]
