"""A page that can import the site's scripts, with no site behind it."""

import json

from django.contrib.staticfiles import finders
from django.utils.html import json_script

from ledger.codec import encode

# Every request is answered by the test. Browsers treat this origin as insecure, like one on a LAN.
ORIGIN = "http://casino.test/"


def as_json(value):
    return json.loads(encode(value))


def bare_page(browser, data):
    html = f'<html lang="en">{json_script(data, "page-data")}'

    def serve(route):
        if path := route.request.url.removeprefix(ORIGIN):
            route.fulfill(path=finders.find(path))
        else:
            route.fulfill(body=html, content_type="text/html")

    page = browser.new_page(reduced_motion="reduce")
    page.route("**/*", serve)
    page.goto(ORIGIN)
    return page
