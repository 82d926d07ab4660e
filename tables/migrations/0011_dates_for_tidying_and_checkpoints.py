from django.conf import settings
from django.db import migrations, models

import ledger.clock


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0010_rollups"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="review",
            name="stored_at",
            field=models.BigIntegerField(db_index=True, default=ledger.clock.now),
        ),
        migrations.AddField(
            model_name="storedchoices",
            name="stored_at",
            field=models.BigIntegerField(db_index=True, default=ledger.clock.now),
        ),
        migrations.AddIndex(
            model_name="table",
            index=models.Index(fields=["at"], name="table_moved"),
        ),
    ]
