"""`{% qr_code link label %}`, after `{% load qr_codes %}`."""

from functools import lru_cache

import segno
from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.simple_tag
@lru_cache(maxsize=256)  # Drawing one is slow, and a room's members all ask for the same one.
def qr_code(link: str, label: str) -> SafeString:
    """An SVG picture as wide as its parent. It is dark on light, as some cameras need."""
    picture = segno.make_qr(link, error="m").svg_inline(
        omitsize=True, dark="#0a0f0d", light="#fff", svgclass=None, lineclass=None
    )
    wrapper = '<div class="qr-code" role="img" aria-label="{}">{}</div>'
    return format_html(wrapper, label, mark_safe(picture))
