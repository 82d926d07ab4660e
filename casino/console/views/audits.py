from collections.abc import Iterator

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from casino.console.queries.totals import today
from casino.console.site import ConsoleRequest, show
from casino.proof.checkpoints import stored
from casino.proof.checks.findings import UnusableError
from casino.proof.export import checkpoint_lines, export_lines, public_key_pem
from casino.proof.models import AuditRun
from casino.proof.tasks import start_audit

RUNS_LISTED = 10


def audits(request: ConsoleRequest, id: int | None = None) -> HttpResponse:
    every = AuditRun.objects.select_related("started_by").order_by("-id")
    runs = list(every[:RUNS_LISTED])
    return show(
        request,
        "audits",
        "Audits",
        run=get_object_or_404(every, id=id) if id else next(iter(runs), None),
        runs=runs,
        checkpoints=stored.newest_number(),
        signed_at=stored.newest_time(),
    )


@require_POST
def start(request: ConsoleRequest) -> HttpResponse:
    if start_audit(request.user.pk) is None:
        messages.info(request, "An audit is already running.")
    return redirect("admin:audits")


def export(request: ConsoleRequest) -> HttpResponseBase:
    return _download(f"ledger-{today()}.jsonl", export_lines())


def checkpoints(request: ConsoleRequest) -> HttpResponseBase:
    return _download(f"checkpoints-{today()}.jsonl", checkpoint_lines())


def public_key(request: ConsoleRequest) -> HttpResponseBase:
    try:
        return _download("public-key.pem", iter([public_key_pem()]))
    except UnusableError as error:
        messages.error(request, str(error))
        return redirect("admin:audits")


def _download(filename: str, pieces: Iterator[str]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(pieces, content_type="text/plain; charset=utf-8", headers=headers)
