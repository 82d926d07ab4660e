"""Reads the console's pages as an operator does."""

import csv
import html
import io
import re

from casino.integration.models import Delivery, Webhook
from tests.support.console_tour import address

__all__ = ["address", "every_page", "filled", "rows", "send", "spreadsheet", "text", "words"]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def text(response):
    assert response.status_code == 200
    return words(re.search(r"<main.*</main>", response.text, re.S)[0])


def rows(response):
    """The words of each row of each table, without the headings."""
    assert response.status_code == 200
    bodies = "".join(re.findall(r"<t(?:body|foot).*?</t(?:body|foot)>", response.text, re.S))
    return [words(row) for row in re.findall(r"<tr.*?</tr>", bodies, re.S)]


def spreadsheet(response):
    content = b"".join(response.streaming_content).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(content)))


def _page(context):
    return context["cl"].page if "cl" in context else context["page"]


def every_page(client, path, **query):
    """The rows that following "Show more" leads to, and how many pages that took."""
    found, pages = [], 1
    while (page := _page(client.get(path, query).context)).next:
        found, pages, query = found + page.rows, pages + 1, query | {"before": page.next}
    return found + page.rows, pages


def filled(response):
    """What the page's form would send as it stands."""
    return {field.name: field.value() for field in response.context["form"] if field.value()}


def send(client, path, /, **typed):
    """Opens a form, types in it and sends it."""
    return client.post(path, filled(client.get(path)) | typed)


def add_deliveries(count):
    """Rows for the pages to list. No feed and no worker is involved."""
    webhook, _ = Webhook.objects.get_or_create(created_at=1, origin="http://127.0.0.1:9")
    return Delivery.objects.bulk_create(
        Delivery(webhook=webhook, item_number=number, queued_at=1, state="delivered")
        for number in range(count)
    )
