from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tables", "0015_player_rollup_key_first")]

    operations = [
        migrations.AddField(
            model_name="apitoken",
            name="expires_at",
            field=models.BigIntegerField(db_index=True, null=True),
        ),
    ]
