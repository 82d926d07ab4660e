"""The logo and the colours. An address says what it holds, so a browser may keep it for ever."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from casino.models import SiteImage
from casino.site_settings import SiteSettings
from casino.website.look import colours

# Private, because middleware may add a player's cookie to any reply.
_for_ever = cache_control(private=True, max_age=365 * 86_400, immutable=True)


@require_safe
@_for_ever
def image(request: HttpRequest, digest: str, name: str) -> HttpResponse:
    if not (found := SiteImage.objects.filter(name=f"{digest}/{name}").first()):
        raise Http404
    return HttpResponse(bytes(found.png), "image/png")


@require_safe
@_for_ever
def stylesheet(request: HttpRequest, felt: str, accent: str) -> HttpResponse:
    """Replaces the shades in site.css. The content security policy allows no style in a page."""
    felt, accent, usual = f"#{felt}", f"#{accent}", SiteSettings()
    shades: dict[str, str] = {}
    if felt != usual.felt:
        shades |= colours.felt_shades(felt)
    if accent != usual.accent:
        shades |= colours.accent_shades(accent, felt)
    properties = " ".join(f"--{name}: {shade};" for name, shade in shades.items())
    return HttpResponse(f":root {{ {properties} }}\n", "text/css")
