from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0005_packs"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="wallet",
            index=models.Index(fields=["at"], name="wallet_moved"),
        ),
    ]
