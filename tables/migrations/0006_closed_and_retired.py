from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0005_stored_choices"),
    ]

    operations = [
        migrations.AddField(
            model_name="game",
            name="retired",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="table",
            name="closed",
            field=models.BooleanField(default=False),
        ),
    ]
