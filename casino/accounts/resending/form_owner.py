"""Makes every form name the player who was shown it, so it is never resent as someone else.

The settings load this as a built-in library, so its `csrf_token` tag stands in for Django's.
"""

from django import template
from django.http import HttpRequest
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

register = template.Library()

_FIELD = "form_owner"
_VISITOR = ""  # A form that was shown to no player, such as Play now, may be sent by any.


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    # An included part of a page has no `user` of its own, but it keeps the request.
    user = getattr(getattr(context, "request", None), "user", None)
    owner = getattr(user, "pk", None) or _VISITOR
    field = '{}<input type="hidden" name="{}" value="{}">'
    return format_html(field, CsrfTokenNode().render(context), _FIELD, owner)


def is_senders_own(request: HttpRequest) -> bool:
    return request.POST.get(_FIELD) in (_VISITOR, str(request.user.pk))


def has_signed_out(request: HttpRequest) -> bool:
    return bool(request.POST.get(_FIELD)) and not request.user.is_authenticated
