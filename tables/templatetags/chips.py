"""`{{ cents|chips }}` and `{{ cents|signed_chips }}`, after `{% load chips %}`."""

from django import template

from tables.wording.amounts import chips

register = template.Library()
register.filter("chips", chips)


@register.filter
def signed_chips(cents: int) -> str:
    return chips(cents, signed=True)
