"""`/metrics`, for Prometheus."""

import os
import secrets
from collections import Counter as Tally
from collections.abc import Iterator, Sequence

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
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from casino.proof.service import last_finished_audit
from ledger import clock
from tables.models import SetAside, Table
from tables.writing.messages import Outcome

_own = CollectorRegistry()
_commands = Counter("casino_commands", "Players' commands, by result", ["result"], registry=_own)
_latency = Histogram(
    "casino_command_seconds",
    "From a command's arrival to its commit",
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=_own,
)
_batch_size = Histogram(
    "casino_batch_size",
    "Commands that shared one commit",
    buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256),
    registry=_own,
)
sockets = Gauge("casino_sockets", "Open sockets", multiprocess_mode="livesum", registry=_own)


def count(outcomes: Sequence[Outcome]) -> None:
    now, results = clock.now(), Tally[str]()
    for outcome in outcomes:
        request = outcome.request
        if request and request.command and request.command.id:
            results[outcome.refusal.code if outcome.refusal else "accepted"] += 1
            _latency.observe((now - request.arrived_at) / clock.SECOND)
    for result, number in results.items():
        _commands.labels(result).inc(number)
    if results:
        _batch_size.observe(results.total())


class _FromDatabase(Collector):
    """The whole site's figures, the same from any process."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = clock.now()
        due = Table.objects.filter(deadline__lte=now).aggregate(n=Count("*"), first=Min("deadline"))
        lateness = (now - (due["first"] or now)) / clock.SECOND
        yield GaugeMetricFamily(
            "casino_deadline_lateness_seconds", "Age of the oldest deadline not acted on", lateness
        )
        yield GaugeMetricFamily("casino_deadlines_overdue", "Deadlines not acted on", due["n"])
        resting = SetAside.objects.filter(retry_at__gt=0).count()
        yield GaugeMetricFamily("casino_tables_set_aside", "Tables that keep failing", resting)
        if audit := last_finished_audit():
            passed = audit.state == "passed"
            yield GaugeMetricFamily("casino_last_audit_passed", "1 if it found no fault", passed)
            ended = (audit.finished_at or 0) / clock.SECOND
            yield GaugeMetricFamily("casino_last_audit_timestamp_seconds", "When it ended", ended)


@require_GET
def expose(request: HttpRequest) -> HttpResponse:
    sent = request.headers.get("Authorization", "").encode()
    token = settings.METRICS_TOKEN
    by_token = token and secrets.compare_digest(sent, f"Bearer {token}".encode())
    if not by_token and not request.operator.is_staff:  # type: ignore[attr-defined]
        return HttpResponseForbidden("Sign in to the console, or send the metrics token.")
    site = CollectorRegistry()
    site.register(_FromDatabase())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(site)  # type: ignore[no-untyped-call]
    else:
        site.register(_own)
    return HttpResponse(generate_latest(site), CONTENT_TYPE_LATEST)
