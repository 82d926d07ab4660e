"""Audits of the whole ledger."""

from typing import Literal, TypedDict, cast

from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.floor import reach
from casino.integration.api.floor.parameters import (
    PAGE,
    Paged,
    Reasoned,
    next_link,
    place_in,
    query,
    with_query,
)
from casino.proof.checks.findings import Check, Fault
from casino.proof.models import AuditRun
from casino.proof.tasks import start_audit
from ledger import clock
from ledger.refusals import RefusedError
from tables.api import shapes
from tables.api.base import body
from tables.api.schema import described
from tables.reading.paging import newest_first
from tables.writing.messages import UNAVAILABLE

_Result = Literal["running", "passed", "failed", "abandoned"]


class AuditStatus(TypedDict):
    id: int
    result: _Result
    kind: str
    origin: str
    started_at: shapes.Moment
    finished_at: shapes.Moment | None
    percent: int
    events: int
    rounds: int
    fault_count: int
    voided_after_deal: int | None


class AuditFault(TypedDict):
    """`stream` and `round` are null unless your key reaches them."""

    check: Check
    stream: str | None
    round: str | None


class AuditReport(AuditStatus):
    """What each fault says is in the console, since it may be about any player."""

    coverage: list[str]
    faults: list[AuditFault]


class Audits(TypedDict):
    results: list[AuditStatus]
    next: str | None


def _status(run: AuditRun) -> AuditStatus:
    return AuditStatus(
        id=run.pk,
        result=cast(_Result, run.state),
        kind=run.kind,
        origin=run.origin,
        started_at=clock.iso(run.started_at),
        finished_at=clock.iso(run.finished_at) if run.finished_at else None,
        percent=100 if run.finished_at else run.percent,
        events=run.events_done,
        rounds=run.rounds,
        fault_count=run.fault_count,
        voided_after_deal=None if run.voids is None else sum(run.voids.values()),
    )


def _fault(fault: Fault) -> AuditFault:
    if reach.has_stream(fault.stream):
        return AuditFault(check=fault.check, stream=fault.stream, round=fault.round_id)
    return AuditFault(check=fault.check, stream=None, round=None)


class AuditsEndpoint(OperatorEndpoint):
    scope = "audits:read"

    @with_query(Paged)
    @described("list_audits", Audits)
    def get(self, request: Request) -> Response:
        """Audits, newest first, whoever started them."""
        before = place_in(request, query(request, Paged).cursor)
        runs = AuditRun.objects.defer("listed_faults", "stored_randomness")
        page = newest_first(runs, "id", before, size=PAGE)
        results = list(map(_status, page.rows))
        return Response(Audits(results=results, next=next_link(request, page.next)))


class AuditEndpoint(OperatorEndpoint):
    scope = "audits:read"

    @described("get_audit", AuditReport)
    def get(self, request: Request, audit: int) -> Response:
        """One audit's progress, or its result."""
        run = get_object_or_404(AuditRun, pk=audit)
        faults = list(map(_fault, run.faults))
        return Response(AuditReport(**_status(run), coverage=run.coverage, faults=faults))


class StartAuditEndpoint(OperatorEndpoint):
    scope = "audits:start"

    @described("start_audit", AuditStatus, Reasoned)
    def post(self, request: Request) -> Response:
        """Starts a complete audit. If an audit is already running, answers with that one."""
        run = start_audit(self.actor, AuditRun.Origin.API, body(request, Reasoned).reason)
        if run and run.result == AuditRun.Result.ABANDONED:
            raise RefusedError(UNAVAILABLE)
        return Response(_status(run or AuditRun.objects.filter(in_background=True).latest("id")))
