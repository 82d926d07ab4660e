from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("console", "0001_initial"),
        ("ledger", "0003_plain_model_names"),
        ("proof", "0003_plain_model_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Audit",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": ("view",),
                "indexes": [],
                "constraints": [],
            },
            bases=("proof.auditrun",),
        ),
        migrations.CreateModel(
            name="StaffMember",
            fields=[],
            options={
                "verbose_name_plural": "staff",
                "proxy": True,
                "default_permissions": ("view",),
                "indexes": [],
                "constraints": [],
            },
            bases=("ledger.player",),
        ),
        migrations.AlterModelOptions(
            name="staffchange",
            options={
                "default_permissions": (),
                "permissions": [
                    ("read_reports", "Can read reports and significant events"),
                    ("prove_books", "Can read the ledger, start audits and download the evidence"),
                    ("run_floor", "Can change games and tables, pause, and void"),
                    ("protect_players", "Can suspend players and set their limits"),
                    ("adjust_balances", "Can adjust balances"),
                ],
            },
        ),
    ]
