from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0006_closed_and_retired"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(fields=["kind", "at"], name="incident_kind"),
        ),
    ]
