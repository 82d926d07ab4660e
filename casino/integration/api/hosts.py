"""Lets a back end reach the operator's API by an inside address, such as http://web:8000.

Django refuses unknown hosts and plain HTTP to protect browsers' cookies and the links that it
builds. A call with a key uses no cookie, and its links are built from the site's own address.
"""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host
from django.utils.deprecation import MiddlewareMixin


class AnyHostMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        is_keyed = request.META.get("HTTP_AUTHORIZATION", "").lower().startswith("bearer ")
        if not (is_keyed and request.path.startswith("/api/v1/operator/")):
            return
        domain, _ = split_domain_port(request.META.get("HTTP_HOST", ""))
        is_known = validate_host(domain, settings.ALLOWED_HOSTS)
        if settings.PUBLIC_URL:
            # A key that reached the public proxy as plain HTTP was exposed, so that must not work.
            if not (is_known and request.META.get("HTTP_X_FORWARDED_PROTO") == "http"):
                request.META["HTTP_HOST"] = urlsplit(settings.PUBLIC_URL).netloc
                request.META["wsgi.url_scheme"] = "https"
        elif not is_known:
            address = (settings.LAN_ADDRESSES or settings.ALLOWED_HOSTS)[0]
            request.META["HTTP_HOST"] = f"{address}:{request.get_port()}"
