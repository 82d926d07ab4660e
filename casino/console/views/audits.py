"""Starts an audit, and offers the evidence for checking the books elsewhere."""

from collections.abc import Iterator

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from casino.console.queries.totals import today
from casino.console.site import ConsoleRequest
from casino.proof.bundle import bundle_pieces
from casino.proof.checks.findings import UnusableError
from casino.proof.export import checkpoint_lines, export_lines, public_key_pem
from casino.proof.tasks import start_audit


@require_POST
def start(request: ConsoleRequest) -> HttpResponse:
    if start_audit(request.user.pk) is None:
        messages.info(request, "An audit is already running.")
    return redirect("admin:console_audit_changelist")


def evidence(request: ConsoleRequest) -> HttpResponseBase:
    try:
        return _download(f"evidence-{today()}.zip", bundle_pieces(), "application/zip")
    except UnusableError as error:
        return _back_with(request, error)


def export(request: ConsoleRequest) -> HttpResponseBase:
    return _download(f"ledger-{today()}.jsonl", export_lines())


def checkpoints(request: ConsoleRequest) -> HttpResponseBase:
    return _download(f"checkpoints-{today()}.jsonl", checkpoint_lines())


def public_key(request: ConsoleRequest) -> HttpResponseBase:
    try:
        return _download("public-key.pem", iter([public_key_pem()]))
    except UnusableError as error:
        return _back_with(request, error)


def _back_with(request: ConsoleRequest, error: UnusableError) -> HttpResponse:
    messages.error(request, str(error))
    return redirect("admin:console_audit_changelist")


def _download(
    filename: str, pieces: Iterator[str | bytes], content_type: str = "text/plain; charset=utf-8"
) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=headers)
