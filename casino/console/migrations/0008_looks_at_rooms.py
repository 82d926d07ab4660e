from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("console", "0007_rare_key_actions")]

    operations = [
        migrations.AlterField(
            model_name="look",
            name="what",
            field=models.TextField(
                choices=[
                    ("page", "Player’s page"),
                    ("statement", "Statement"),
                    ("rounds", "List of rounds"),
                    ("round", "Round"),
                    ("events", "Raw events"),
                    ("replay", "Private replay"),
                    ("table", "Private table"),
                    ("room", "Room"),
                    ("download", "Download"),
                ]
            ),
        ),
    ]
