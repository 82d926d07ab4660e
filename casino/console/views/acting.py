"""The one page that every action uses."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from casino.console.forms.actions import Action
from casino.console.site import ConsoleRequest, show


def act(request: ConsoleRequest, form: Action, back: str) -> HttpResponse:
    if done := form.attempt(request.user):
        messages.success(request, done)
        return redirect(back)
    return ask(request, form, back)


def ask(request: ConsoleRequest, form: Action, back: str) -> HttpResponse:
    return show(request, form.template, form.title, form=form, back=back)
