import json
from typing import Any

from django.conf import settings
from django.db import migrations, models


def copy_from_states(apps: Any, schema_editor: Any) -> None:
    rooms = apps.get_model("tables", "Room").objects.using(schema_editor.connection.alias)
    for room in rooms.only("state").iterator():
        state = json.loads(room.state)
        maker = state["members"][0]["player"]
        rooms.filter(pk=room.pk).update(maker=maker, paused=state["paused"])


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0018_last_sweep"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]
    operations = [
        migrations.AddField("member", "rounds_played", models.IntegerField(null=True)),
        migrations.AddField(
            "room",
            "maker",
            models.ForeignKey(
                settings.AUTH_USER_MODEL,
                models.DO_NOTHING,
                related_name="+",
                db_constraint=False,
                db_index=False,
                default=0,
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            "room", "paused", models.BooleanField(default=False), preserve_default=False
        ),
        migrations.RunPython(copy_from_states, migrations.RunPython.noop),
        migrations.RemoveIndex("room", "room_hosts"),
        migrations.AddIndex(
            "room", models.Index(fields=["maker", "created_at"], name="room_makers")
        ),
        migrations.AddIndex(
            "room",
            models.Index(
                fields=["status"],
                condition=models.Q(ended_at=None, paused=False),
                name="room_running",
            ),
        ),
    ]
