"""The system's own Firefox and WebKit, which Playwright cannot drive: it needs patched builds."""

import base64
import json
import os
import subprocess
from contextlib import ExitStack
from itertools import count

import requests
from websockets.sync.client import connect

from tests.support.services import free_port, kill_tree, program, until

# With these, Firefox talks only to the site. It cannot even look up another host's name.
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.search.update": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}


def _start(cleanup, command, folder, **settings):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", **settings}
    with (folder / "browser.log").open("ab") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    cleanup.callback(kill_tree, process)


class Firefox(ExitStack):
    """Driven over WebDriver BiDi, which Firefox speaks without a driver program."""

    def start(self, folder):
        port, self._ids = free_port(), count()
        (folder / "user.js").write_text(
            "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in QUIET_FIREFOX.items())
        )
        command = [program("firefox-esr", "firefox-esr"), "--headless", "--profile", folder]
        command += ["--remote-debugging-port", str(port), "about:blank"]
        _start(self, command, folder, MOZ_REMOTE_SETTINGS_DEVTOOLS="1")
        address = f"ws://127.0.0.1:{port}/session"
        self._socket = self.enter_context(
            until(lambda: connect(address, proxy=None, max_size=None))
        )
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=120))
        if reply["type"] == "error":
            raise BrowserError(reply["message"])
        return reply["result"]

    def go(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        done = self._ask(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._tab},
            awaitPromise=False,
        )
        if done["type"] == "exception":
            raise BrowserError(done["exceptionDetails"]["text"])
        return json.loads(done["result"]["value"])

    def act(self, source):
        self._ask("input.performActions", context=self._tab, actions=[source])

    def resize(self, size):
        self._ask("browsingContext.setViewport", context=self._tab, viewport=size)

    def screenshot(self):
        picture = self._ask("browsingContext.captureScreenshot", context=self._tab)
        return base64.b64decode(picture["data"])


class WebKit(ExitStack):
    """WebKitGTK's MiniBrowser, which has no telemetry or updates, on a screen of its own."""

    def start(self, folder):
        port = free_port()
        # The toolbar would otherwise keep the window wider than a phone.
        (styles := folder / ".config/gtk-3.0").mkdir(parents=True)
        (styles / "gtk.css").write_text("* { min-width: 0; padding: 0; margin: 0; }")
        screen = [program("xvfb-run", "xvfb"), "--auto-servernum", "-s", "-screen 0 1600x1200x24"]
        driver = [program("WebKitWebDriver", "webkit2gtk-driver"), f"--port={port}"]
        _start(self, screen + driver, folder)
        self._http = self.enter_context(requests.Session())
        self._http.trust_env = False
        self._address = f"http://127.0.0.1:{port}"
        until(lambda: self._ask("GET", "status"))
        session = self._ask("POST", "session", {"capabilities": {}})["sessionId"]
        self._address += f"/session/{session}"

    def _ask(self, method, path, body=None):
        reply = self._http.request(method, f"{self._address}/{path}", json=body, timeout=120)
        if not reply.ok:
            raise BrowserError(reply.text)
        return reply.json()["value"]

    def go(self, url):
        self._ask("POST", "url", {"url": url})

    def evaluate(self, expression):
        return self._ask("POST", "execute/sync", {"script": f"return ({expression})", "args": []})

    def act(self, source):
        self._ask("POST", "actions", {"actions": [source]})

    def resize(self, size):
        frame = self.evaluate("{width: outerWidth - innerWidth, height: outerHeight - innerHeight}")
        self._ask("POST", "window/rect", {side: size[side] + frame[side] for side in size})

    def screenshot(self):
        return base64.b64decode(self._ask("GET", "screenshot"))


class BrowserError(OSError):
    """It is an OSError so that `until` waits through it, as it must while a page is loading."""
