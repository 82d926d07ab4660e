from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0016_expiry_of_a_token"),
    ]

    operations = [
        migrations.CreateModel(
            name="AttemptCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("since", models.BigIntegerField(db_index=True)),
                ("count", models.IntegerField()),
            ],
        ),
    ]
