from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("integration", "0005_holds_and_former_secrets"),
    ]

    operations = [
        migrations.AddField(
            model_name="launch",
            name="language",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="launch",
            name="return_url",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="launch",
            name="token_is_told",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="launch",
            name="waits_for_click",
            field=models.BooleanField(default=False),
        ),
    ]
