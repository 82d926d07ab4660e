from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("console", "0006_resends"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="keyaction",
            index=models.Index(
                condition=models.Q(("what", "session_given"), _negated=True),
                fields=["at"],
                name="key_action_rare",
            ),
        ),
    ]
