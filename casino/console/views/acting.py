"""The one page that every action uses."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from casino.console.forms.actions import Action
from casino.console.site import ConsoleRequest, show


def sent(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def act(request: ConsoleRequest, form: Action, back: str) -> HttpResponse:
    if done := form.attempt(request.user):
        messages.success(request, done)
        return redirect(back)
    return ask(request, form, back)


def ask(request: ConsoleRequest, form: Action, back: str) -> HttpResponse:
    return show(request, form.template, form.title, form=form, back=back)
