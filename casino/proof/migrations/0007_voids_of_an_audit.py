from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("proof", "0006_audits_started_by_a_key")]

    operations = [
        migrations.AddField(model_name="auditrun", name="voids", field=models.JSONField(null=True)),
    ]
