"""The Site page."""

from django.http import HttpResponse
from django.urls import reverse

from casino.console.forms.actions import act
from casino.console.forms.site import SiteForm
from casino.console.site import ConsoleRequest


def site_page(request: ConsoleRequest) -> HttpResponse:
    form = SiteForm(request.POST or None, files=request.FILES or None)
    return act(request, form, reverse("admin:site"))
