"""Starts an audit, and offers the evidence for checking the books elsewhere."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from casino.console.site import ConsoleRequest
from casino.proof.bundle import bundle_pieces
from casino.proof.checks.findings import UnusableError
from casino.proof.export import (
    checkpoint_lines,
    export_lines,
    latest_checkpoint_line,
    public_key_pem,
)
from casino.proof.tasks import start_audit
from casino.serving.downloads import attachment
from ledger.clock import today


def start(request: ConsoleRequest) -> HttpResponse:
    """A GET starts nothing. Signing in leads here if the button was pressed while signed out."""
    if request.method == "POST" and start_audit(request.user.pk) is None:
        messages.info(request, "An audit is already running.")
    return redirect("admin:console_audit_changelist")


def evidence(request: ConsoleRequest) -> HttpResponseBase:
    try:
        return attachment(f"evidence-{today()}.zip", bundle_pieces(), "application/zip")
    except UnusableError as error:
        return _back_with(request, error)


def export(request: ConsoleRequest) -> HttpResponseBase:
    return attachment(f"ledger-{today()}.jsonl", export_lines())


def checkpoints(request: ConsoleRequest) -> HttpResponseBase:
    return attachment(f"checkpoints-{today()}.jsonl", checkpoint_lines())


def latest_checkpoint(request: ConsoleRequest) -> HttpResponseBase:
    try:
        return attachment(f"checkpoint-{today()}.jsonl", [latest_checkpoint_line()])
    except UnusableError as error:
        return _back_with(request, error)


def public_key(request: ConsoleRequest) -> HttpResponseBase:
    try:
        return attachment("public-key.pem", [public_key_pem()])
    except UnusableError as error:
        return _back_with(request, error)


def _back_with(request: ConsoleRequest, error: UnusableError) -> HttpResponse:
    messages.error(request, str(error))
    return redirect("admin:console_audit_changelist")
