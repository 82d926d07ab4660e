"""Browser tabs, which are wiped and used again.

A used tab still has its process and its copy of the site's files, so it opens a table in under
half the time of a new one. Each tab has its own context, so no two share cookies or storage.
"""

from playwright.sync_api import Error

# A page of the site's own origin that runs no script.
BLANK = "/static/casino/favicon.svg"
# Playwright cannot take back its stand-ins for the clock and for sockets.
HAS_STAND_INS = "[setTimeout, WebSocket].some((each) => !`${each}`.includes('[native code]'))"

_settings = {}
_spare = []


def new(browser, script="", **options):
    """A tab in a new context with these options. `script` runs at the start of every page."""
    context = browser.new_context(**options)
    context.set_default_timeout(60_000)
    if script:
        context.add_init_script(script)
    return context.new_page()


def borrow(browser, **settings):
    """Like `new`, but the tab may be a used one. Add no script to it, since that would stay."""
    for tab in list(_spare):
        if _settings[tab] == settings:
            _spare.remove(tab)
            return tab
    # Each module has its own site, so tabs for another address will not be wanted again.
    for tab in [each for each in _spare if _settings[each]["base_url"] != settings["base_url"]]:
        _spare.remove(tab)
        _close(tab)
    tab = new(browser, **settings)
    _settings[tab] = settings
    return tab


def give_back(tab):
    """Keeps the tab if it was borrowed and can be wiped. Otherwise, closes its context."""
    if tab in _settings and _wipe(tab):
        _spare.append(tab)
    else:
        _close(tab)


def _close(tab):
    _settings.pop(tab, None)
    tab.context.close()


def _wipe(tab):
    context = tab.context
    try:
        for other in context.pages:
            if other is not tab:
                other.close()
        tab.unroute_all()
        context.unroute_all()
        context.set_offline(False)
        context.clear_permissions()
        tab.goto(BLANK)
        if tab.evaluate(HAS_STAND_INS):
            return False
        tab.mouse.move(-1, -1)
        tab.evaluate("localStorage.clear(), sessionStorage.clear()")
        context.clear_cookies()
    except Error:  # The test closed the tab, or stopped its site.
        return False
    return True
