from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integration", "0006_choices_of_a_launch"),
    ]

    operations = [
        migrations.AddField(
            model_name="launch",
            name="room",
            field=models.TextField(default=""),
        ),
    ]
