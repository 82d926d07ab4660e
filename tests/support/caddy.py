"""Caddy with the configuration from docs/operate/deploy.md, on loopback."""

import subprocess
from socket import create_connection

from tests.support.nginx import blocks
from tests.support.services import program, until

# Caddy signs its own certificate, installs no authority, and contacts no other host.
_ON_THIS_MACHINE = """{{
    admin off
    local_certs
    skip_install_trust
    ocsp_stapling off
    default_bind 127.0.0.1
    https_port {https_port}
    http_port {http_port}
"""


def start(site, https_port, http_port):
    """Serves the site as https://localhost, and returns the file of the authority that signs it."""
    [text] = blocks("caddyfile")
    text = text.replace("{\n", _ON_THIS_MACHINE.format(**locals()), 1)
    text = text.replace("casino.example.org", "localhost")
    text = text.replace("127.0.0.1:8000", f"127.0.0.1:{site.port}")
    (site.folder / "Caddyfile").write_text(text)
    command = [program("caddy", "caddy"), "run", "--config", "Caddyfile"]
    home = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(site.folder))
    with (site.folder / "caddy.log").open("w") as log:
        site.processes.append(subprocess.Popen(command, cwd=site.folder, env=home, stderr=log))
    until(lambda: create_connection(("127.0.0.1", https_port))).close()
    return site.folder / "caddy/pki/authorities/local/root.crt"
