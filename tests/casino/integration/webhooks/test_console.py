import pytest

from casino.console.queries.significant import newest_events
from casino.integration.models import Delivery
from ledger.models import Player
from tests.casino.console.pages import address, send, text


@pytest.mark.parametrize("whole_webhook", [False, True])
def test_a_resend_keeps_the_id_and_is_on_record(
    receiver, sender, publish, console_client, whole_webhook
):
    console = console_client(boss := Player.objects.create_superuser("boss"))
    receiver.answer = lambda item: 500
    publish()
    sender.take_turn()
    Delivery.objects.update(state="failed", due_at=None)
    row = Delivery.objects.get()
    pages = [address("webhooks"), address("webhook", row.webhook_id), address("delivery", row.pk)]
    for page in [*pages, address("deliveries", state="failed", item=row.item_id)]:
        response = console.get(page)
        assert "It answered 500" in text(response)
        assert "s3cret" not in response.text
        assert "whsec_" not in response.text

    receiver.answer = lambda item: 204
    form = address("resend-all", row.webhook_id) if whole_webhook else address("resend", row.pk)
    assert send(console, form, reason="It is mended").status_code == 302
    sender.take_turn()
    assert (receiver.ids(), Delivery.objects.get().state) == ([row.item_id], "delivered")
    [record] = newest_events("resends").rows
    assert (record.actor, record.reason) == (boss.pk, "It is mended")

    again = send(console, address("resend-all", row.webhook_id), reason="To be sure")
    assert "so nothing was sent" in console.get(again.url).text


def test_a_stopped_webhook_says_why_and_a_resend_starts_it(
    receiver, sender, publish, console_client
):
    console = console_client(Player.objects.create_superuser("boss"))
    receiver.answer = lambda item: 410
    publish()
    sender.take_turn()
    row = Delivery.objects.get()
    assert "Nothing is sent until you resend" in text(console.get(address("webhooks")))
    assert "when it is resent" in text(console.get(address("delivery", row.pk)))
    receiver.answer = lambda item: 204
    send(console, address("resend-all", row.webhook_id), reason="It is back")
    sender.take_turn()
    assert row.item_id in receiver.ids()
