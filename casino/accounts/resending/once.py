"""Acts on a form once, however often a double click or a reload sends it.

Django masks the CSRF token afresh for each page, so two posts with the same address and fields are
copies. The first runs the view. The others wait for it, in any process, and get the same answer
with the same cookies.

A redirect counts as done. A page counts as a refusal, which may be tried again, unless the view
passes it through `done`.
"""

import time
from base64 import urlsafe_b64encode
from typing import Any, cast

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from casino.accounts.models import Submission
from ledger import clock, waiting
from ledger.prepared import Argument, Query, prepared


class Browser(msgspec.Struct):
    """The cookies that tell one browser, and one sign-in, from another."""

    csrf_secret: str | None
    session_key: str | None

    @classmethod
    def of(cls, request: HttpRequest) -> "Browser":
        cookies = request.COOKIES
        return cls(
            cookies.get(settings.CSRF_COOKIE_NAME), cookies.get(settings.SESSION_COOKIE_NAME)
        )


class Answer(msgspec.Struct):
    headers: dict[str, str]
    cookies: list[str]
    content: bytes
    before: Browser
    after: Browser

    @classmethod
    def of(cls, request: HttpRequest, response: HttpResponse) -> "Answer":
        return cls(
            dict(response.headers),
            [cookie.OutputString() for cookie in response.cookies.values()],
            response.content,
            before=Browser.of(request),
            after=Browser(request.META.get("CSRF_COOKIE"), request.session.session_key),
        )

    def is_for(self, request: HttpRequest) -> bool:
        """Whether the request is from the same browser, which has not signed out since.

        This takes the place of the CSRF check. A copy of a sign-in form would fail that check,
        because signing in replaces the token.
        """
        key = self.after.session_key
        is_same_browser = Browser.of(request) in (self.before, self.after)
        return is_same_browser and (key is None or request.session.exists(key))

    def response(self) -> HttpResponse:
        if location := self.headers.get("Location"):
            response: HttpResponse = HttpResponseRedirect(location, headers=self.headers)
        else:
            response = HttpResponse(self.content, headers=self.headers)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response


def form_digest(request: HttpRequest) -> str:
    return _derived(request, "digest").hex()


def seal(request: HttpRequest, response: HttpResponse) -> str:
    return _cipher(request).encrypt(msgspec.msgpack.encode(Answer.of(request, response))).decode()


def unseal(request: HttpRequest, sealed: str) -> Answer:
    return msgspec.msgpack.decode(_cipher(request).decrypt(sealed), type=Answer)


def _cipher(request: HttpRequest) -> Fernet:
    return Fernet(urlsafe_b64encode(_derived(request, "key")))


def _derived(request: HttpRequest, purpose: str) -> bytes:
    """A secret that only the form's sender can make, as its masked CSRF token is not stored."""
    form = f"{request.get_full_path()} {request.POST.urlencode()}"
    return salted_hmac(f"form {purpose}", form, algorithm="sha256").digest()


ANSWER_KEPT = clock.MINUTE
LONGEST_WAIT_SECONDS = 30
_IS_FIRST = "casino.first_copy"


def done(page: HttpResponse) -> HttpResponse:
    """Marks a page as a form's success. Use it to show a secret, which a redirect cannot carry."""
    vars(page)["shows_success"] = True
    return page


class OnceMiddleware(MiddlewareMixin):
    """This must come before all middleware that sets cookies, so that a copy gets them too.

    It must also come before the CSRF check, which a copy of a sign-in form would fail.
    """

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if request.META.get(_IS_FIRST):
            _record(request, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        # A program may send the unmasked token from its cookie. That is the same in every post, so
        # a deliberate repeat could not be told from a copy.
        if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
            return None
        _erase_old_answers()
        first = _claim_or_await(form_digest(request))
        request.META[_IS_FIRST] = first is None
        return None if first is None else _answer_copy(request, first)


def _claim(digest: str) -> tuple[Submission, bool]:
    claim = {"answer_until": clock.now() + ANSWER_KEPT}
    return Submission.objects.get_or_create(digest=digest, defaults=claim)


def _claim_or_await(digest: str) -> Submission | None:
    """Returns None if this request is to run the view, or else the submission that did."""
    started = time.monotonic()
    while True:
        first, is_new = _claim(digest)
        if is_new:
            return None
        waited = time.monotonic() - started
        if first.answer or first.reloadable or waited > LONGEST_WAIT_SECONDS:
            return first
        time.sleep(waiting.retry_delay(waited))


def _answer_copy(request: HttpRequest, first: Submission) -> HttpResponse | None:
    if first.answer and (answer := unseal(request, first.answer)).is_for(request):
        return answer.response()
    if first.reloadable:
        messages.info(request, _("That was already done, so it was not done again."))
        return HttpResponseRedirect(request.get_full_path())
    if first.answer:
        return None  # The copy is from another browser or sign-in, so the usual checks apply.
    reason = _("That form was already sent. Check whether it took effect before you try again.")
    return render(request, "accounts/refusal.html", {"reason": reason}, status=503)


def _record(request: HttpRequest, response: HttpResponseBase) -> None:
    submission = Submission.objects.filter(digest=form_digest(request))
    reloadable = getattr(response, "shows_success", False)
    if reloadable or isinstance(response, HttpResponseRedirect):
        submission.update(
            answer=seal(request, cast(HttpResponse, response)),
            answer_until=clock.now() + ANSWER_KEPT,
            reloadable=reloadable,
        )
    else:
        submission.delete()


def _erase_old_answers() -> None:
    if _an_old_answer(now := clock.now()):
        old = Submission.objects.filter(answer_until__lt=now)
        old.filter(reloadable=False).delete()
        old.filter(reloadable=True).update(answer="", answer_until=None)


@prepared
def _an_old_answer(now: Argument) -> Query:
    # The order keeps PostgreSQL to the index, though it plans this without knowing the time.
    old = Submission.objects.filter(answer_until__lt=now).order_by("answer_until")
    return old.values_list("answer_until")[:1]
