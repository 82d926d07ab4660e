"""The site's own name and look. These are tags, because an error page is drawn with no request."""

from django import template
from django.urls import reverse
from django.utils.http import urlencode

from casino import site_settings
from casino.serving.static import digest
from casino.site_settings import SiteSettings

register = template.Library()
register.simple_tag(site_settings.current, name="site_look")

_USUAL = SiteSettings()


@register.filter
def image(look: SiteSettings, name: str) -> str:
    """The address of the logo or of one of its icons, or "" if the site has no logo."""
    return look.logo and reverse("site_image", args=[look.logo, name])


@register.filter
def stylesheet(look: SiteSettings) -> str:
    if (look.felt, look.accent) == (_USUAL.felt, _USUAL.accent):
        return ""
    # The release's digest is in the address, since another release may work out other shades.
    return f"{reverse('site_colours', args=[look.felt[1:], look.accent[1:]])}?{digest()}"


@register.filter
def manifest(look: SiteSettings) -> str:
    """The address changes with the name and the logo, since a browser keeps its copy an hour."""
    if (look.name, look.logo) == (_USUAL.name, _USUAL.logo):
        return reverse("manifest")
    return f"{reverse('manifest')}?{urlencode({'name': look.name, 'logo': look.logo})}"
