from django.db import migrations, models

import ledger.clock


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0007_notes"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="sent_at",
            field=models.BigIntegerField(db_index=True, default=ledger.clock.now),
        ),
    ]
