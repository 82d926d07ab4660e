from django.db import migrations, models

THIRTY_DAYS = 30 * 86_400 * 1_000_000


class Migration(migrations.Migration):
    dependencies = [("integration", "0003_webhooks"), ("tables", "0016_expiry_of_a_token")]

    operations = [
        migrations.AlterField(
            model_name="launch", name="created_at", field=models.BigIntegerField()
        ),
        migrations.RunSQL(
            "UPDATE tables_apitoken SET expires_at ="
            f" (SELECT created_at + {THIRTY_DAYS} FROM integration_launch"
            " WHERE token_id = tables_apitoken.id)"
            " WHERE id IN (SELECT token_id FROM integration_launch)",
            migrations.RunSQL.noop,
        ),
    ]
