from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    """Only the relation's Python name changes. The database is left as it is."""

    dependencies = [("accounts", "0003_plain_model_names")]
    operations = [
        migrations.AlterField(
            "NameSkeleton",
            "player",
            models.OneToOneField(
                settings.AUTH_USER_MODEL,
                models.CASCADE,
                primary_key=True,
                related_name="name_skeleton",
                serialize=False,
            ),
        )
    ]
