"""Tags that fetch a page's files early. Otherwise each level of imports costs a round trip."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, cast

from django import template
from django.contrib.staticfiles import finders
from django.template.loader import get_template
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join

register = template.Library()

_PARENT = re.compile(r'{% extends "(.+?)" %}')
_LINKED = re.compile(r"{% static '([^']+\.(?:css|js))' %}")
_IMPORTED = re.compile(r'(?:\bfrom |^import |\burl\()"([\w./-]+\.\w+)"', re.MULTILINE)


@register.simple_tag(takes_context=True)
def preload_scripts(context: template.Context) -> str:
    """Links to every script that this page imports."""
    return _preloads(cast(Any, context.template).name)


@cache
def _preloads(page: str) -> str:
    scripts = [[static(name)] for name in _files_of(page) if name.endswith(".js")]
    return format_html_join("\n", '<link rel="modulepreload" href="{}">', scripts)


@register.simple_tag
@cache
def fetch_ahead(page: str) -> str:
    """Fills the browser's cache for the template that the visitor is likely to see next."""
    files = " ".join(map(static, _files_of(page)))
    script = '<script type="module" src="{}" data-ahead="{}"></script>'
    return format_html(script, static("tables/ahead.js"), files)


@cache
def _files_of(page: str) -> list[str]:
    source = cast(Any, get_template(page)).template.source
    files = [name for parent in _PARENT.findall(source) for name in _files_of(parent)]
    files += _LINKED.findall(source)
    for name in files:  # The list grows meanwhile, so imports of imports are followed too.
        files += [found for found in _imports_of(name) if found not in files]
    return list(dict.fromkeys(files))


def _imports_of(name: str) -> Iterator[str]:
    if name.endswith((".css", ".js")) and (path := finders.find(name)):
        for relative in _IMPORTED.findall(Path(path).read_text("utf-8")):
            yield posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
