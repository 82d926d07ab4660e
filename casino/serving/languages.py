"""Gives each request its language, which is the site's own if the browser asks for none it has."""

from django.conf import settings
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.utils import translation

from tables.wording.languages import language_of


class LanguageMiddleware(LocaleMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        request.LANGUAGE_CODE = language_of(request)
        translation.activate(request.LANGUAGE_CODE)


def use_open_pages_language(request: HttpRequest) -> None:
    """Activates the language of the page that is polling, since another tab may have changed it."""
    if (language := request.GET.get("page_language", "")) in dict(settings.LANGUAGES):
        translation.activate(language)
