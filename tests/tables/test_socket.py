import json

import pytest

from tests.support.live import has_event, hear

pytestmark = pytest.mark.postgresql_too


def test_a_hand_left_alone_is_stood_by_celery_and_its_absent_player_is_paid(site):
    site.run("game", "quick", "private_turn_seconds=2")
    site.stack("TS 9H TD 8C")
    player = site.client().sit("quick")
    with player.socket() as socket:
        hear(socket)
        socket.send(json.dumps(player.command("bet", bets={"1": 1000})))
        socket.send(json.dumps(player.command("deal")))
        message = hear(socket, has_event("round_settled"))
    assert message["events"][0]["type"] == "hand_stood"
    assert message["events"][0]["automatic"]
    assert player.get("me")["balance"] == 101_000
