"""Receipts are signed when they are asked for, so play does no work for them."""

import logging

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext
from django.views.decorators.http import require_safe
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from casino.proof.checkpoints import stored
from casino.proof.checks.findings import UnusableError
from casino.proof.receipts.format import Receipt, sign_receipt
from ledger.refusals import Refusal, gettext_noop
from tables.api.errors import refused
from tables.api.schema import described
from tables.reading import access, stored_rounds

log = logging.getLogger(__name__)

NO_KEY = Refusal("unavailable", gettext_noop("The casino cannot reach its signing key just now."))


class ReceiptEndpoint(APIView):
    @described("get_receipt", Receipt)
    def get(self, request: Request, round: str) -> Response:
        """The casino's signed statement of a round that you played in."""
        row, _ = access.own_round(round.lower(), request)
        if (secret := _signing_key()) is None:
            return refused(NO_KEY)
        return Response(sign_receipt(stored_rounds.entries_of(row), secret))


@require_safe
def public_key(request: HttpRequest) -> HttpResponse:
    plain_text = "text/plain; charset=utf-8"
    if (secret := _signing_key()) is None:
        return HttpResponse(gettext(NO_KEY.sentence), plain_text, status=503)
    headers = {"Content-Disposition": content_disposition_header(True, "public-key.pem")}
    return HttpResponse(stored.to_pem(secret.public_key()), plain_text, headers=headers)


def _signing_key() -> Ed25519PrivateKey | None:
    try:
        return stored.current_key()
    except UnusableError as error:
        log.error("%s", error)
        return None
