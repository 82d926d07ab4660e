from django.db import migrations


class Migration(migrations.Migration):
    """Apart from 0008, since PostgreSQL cannot index a table whose new rows await their checks."""

    dependencies = [("tables", "0008_players_shown_by_a_link")]
    operations = [
        migrations.RunSQL(
            "INSERT INTO tables_sharelink_players_shown (sharelink_id, player_id)"
            " SELECT l.round, s.player_id FROM tables_sharelink l"
            " JOIN tables_round r ON r.id = l.round"
            ' JOIN tables_seat s ON s."table" = r."table" AND s.number = r.number',
            "DELETE FROM tables_sharelink_players_shown",
        ),
    ]
