"""`/metrics`, for Prometheus.

The writer keeps the counts in its memory, and a scrape asks it for them. The library's way of
sharing counts is not used, because it maps files, and a full disk then kills whoever counts.
"""

import secrets
from collections import Counter as Tally
from collections.abc import Iterator, Mapping, Sequence

from django.conf import settings
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.views.decorators.http import require_GET
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    disable_created_metrics,
    generate_latest,
    values,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from casino.proof.runs import last_finished_audit
from ledger import clock
from tables.models import SetAside, Table
from tables.reading.access import signed_in_operator
from tables.writing import writer
from tables.writing.messages import WriteResult

_LATENCY_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_BATCH_BUCKETS = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Counts:
    def __init__(self) -> None:
        # A PROMETHEUS_MULTIPROC_DIR that was set for another program would bring the files back.
        values.ValueClass = values.MutexValue
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._sockets = Gauge("casino_sockets", "Open sockets")
        self._commands = Counter("casino_commands", "Players' commands, by result", ["result"])
        self._latency = Histogram(
            "casino_command_seconds",
            "From a command's arrival to its commit",
            buckets=_LATENCY_BUCKETS,
        )
        self._batch_size = Histogram(
            "casino_batch_size", "Commands that shared one commit", buckets=_BATCH_BUCKETS
        )

    def render(self, sockets: int) -> bytes:
        self._sockets.set(sockets)
        registry = CollectorRegistry()
        for metric in (self._sockets, self._commands, self._latency, self._batch_size):
            registry.register(metric)
        return generate_latest(registry)

    def count(self, results: Sequence[WriteResult]) -> None:
        now, by_code = clock.now(), Tally[str]()
        for result in results:
            request = result.request
            if request and request.command and request.command.id:
                by_code[result.refusal.code if result.refusal else "accepted"] += 1
                # A wait outside these bounds only means that the clock was changed meanwhile.
                if 0 <= (waited := now - request.arrived_at) < clock.MINUTE:
                    self._latency.observe(waited / clock.SECOND)
        for code, number in by_code.items():
            self._commands.labels(code).inc(number)
        if by_code:
            self._batch_size.observe(by_code.total())


class _FromDatabase(Collector):
    """Figures for the whole site. They come from the database, so every process gives the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = clock.now()
        due = Table.objects.filter(deadline__lte=now).aggregate(n=Count("*"), first=Min("deadline"))
        lateness = (now - (due["first"] or now)) / clock.SECOND
        yield GaugeMetricFamily(
            "casino_deadline_lateness_seconds", "Age of the oldest deadline not acted on", lateness
        )
        yield GaugeMetricFamily("casino_deadlines_overdue", "Deadlines not acted on", due["n"])
        failing = SetAside.objects.filter(retry_at__gt=0).count()
        yield GaugeMetricFamily("casino_tables_set_aside", "Tables that keep failing", failing)
        if audit := last_finished_audit():
            passed = audit.state == "passed"
            yield GaugeMetricFamily("casino_last_audit_passed", "1 if it found no fault", passed)
            ended = (audit.finished_at or 0) / clock.SECOND
            yield GaugeMetricFamily("casino_last_audit_timestamp_seconds", "When it ended", ended)


def has_token(headers: Mapping[str, str]) -> bool:
    sent, token = headers.get("Authorization", "").encode(), settings.METRICS_TOKEN
    return bool(token) and secrets.compare_digest(sent, f"Bearer {token}".encode())


def render() -> bytes:
    site = CollectorRegistry()
    site.register(_FromDatabase())
    return generate_latest(site) + (writer.running.metrics() if writer.running else b"")


@require_GET
def expose(request: HttpRequest) -> HttpResponse:
    """Serves staff. A request with the metrics token is answered by `Site`, before Django."""
    if not signed_in_operator(request).is_staff:
        return HttpResponseForbidden("Sign in to the console, or send the metrics token.")
    return HttpResponse(render(), CONTENT_TYPE_LATEST)
