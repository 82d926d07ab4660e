import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import ledger.clock


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0019_makers_pauses_and_rounds_played"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Season",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("key", models.TextField(unique=True)),
                ("created_at", models.BigIntegerField(default=ledger.clock.now)),
            ],
        ),
        migrations.AddField(
            model_name="room",
            name="listed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="room",
            name="name",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="room",
            name="starts_at",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="room",
            name="title",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="room",
            name="weekly",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="room",
            name="host",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="room",
            name="maker",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="room",
            name="season",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="rooms",
                to="tables.season",
            ),
        ),
        migrations.AddIndex(
            model_name="room",
            index=models.Index(fields=["name", "starts_at"], name="room_weeks"),
        ),
        migrations.AddIndex(
            model_name="room",
            index=models.Index(
                condition=models.Q(("starts_at__isnull", False)),
                fields=["starts_at", "id"],
                name="room_scheduled",
            ),
        ),
    ]
