"""`{{ cents|chips }}` and `{{ cents|signed_chips }}`, after `{% load chips %}`."""

from django import template

from tables.wording import sentences

register = template.Library()
register.filter("chips", sentences.chips)


@register.filter
def signed_chips(cents: int) -> str:
    return sentences.chips(cents, signed=True)
