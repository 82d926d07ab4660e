from typing import Any

from django.db import migrations, models


def keep_former_salts(apps: Any, schema_editor: Any) -> None:
    for webhook in apps.get_model("integration", "Webhook").objects.exclude(former_salt=""):
        webhook.former_salts = {webhook.former_salt: webhook.renewed_at}
        webhook.save(update_fields=["former_salts"])


class Migration(migrations.Migration):
    dependencies = [("integration", "0004_expiry_of_launch_tokens")]

    operations = [
        migrations.AddField("webhook", "held_until", models.BigIntegerField(default=0)),
        migrations.AddField("webhook", "former_salts", models.JSONField(default=dict)),
        migrations.RunPython(keep_former_salts, migrations.RunPython.noop),
        migrations.RemoveField("webhook", "former_salt"),
        migrations.RemoveField("webhook", "renewed_at"),
    ]
