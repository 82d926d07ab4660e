"""The answer to a form, in a shape that is safe to store and to give again."""

from base64 import urlsafe_b64encode

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac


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

        This takes the place of the CSRF check, which a copy fails if the first one signed in.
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


def digest(request: HttpRequest) -> str:
    return _derived(request, "digest").hex()


def seal(request: HttpRequest, response: HttpResponse) -> str:
    return _cipher(request).encrypt(msgspec.msgpack.encode(Answer.of(request, response))).decode()


def unseal(request: HttpRequest, sealed: str) -> Answer:
    return msgspec.msgpack.decode(_cipher(request).decrypt(sealed), type=Answer)


def _cipher(request: HttpRequest) -> Fernet:
    return Fernet(urlsafe_b64encode(_derived(request, "key")))


def _derived(request: HttpRequest, purpose: str) -> bytes:
    """The form includes a random CSRF token that is stored nowhere, so this cannot be guessed."""
    form = f"{request.get_full_path()} {request.POST.urlencode()}"
    return salted_hmac(f"form {purpose}", form, algorithm="sha256").digest()
