"""nginx with the configuration from docs/operate/deploy.md, on loopback."""

import re

from tests.support.certificates import certify
from tests.support.services import program
from tests.support.site import ROOT

GUIDE = (ROOT / "docs/operate/deploy.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def configure(folder, port, site_port=8000):
    """Writes the configuration and a certificate, and returns the command that runs nginx."""
    limits, server = blocks("nginx")
    certify(folder, "site")
    server = server.replace("/etc/ssl/casino/fullchain.pem", "site.pem")
    server = server.replace("/etc/ssl/casino/privkey.pem", "site.key")
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}")
    server = server.replace("127.0.0.1:8000", f"127.0.0.1:{site_port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "access_log off;" + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(f"pid pid; {limits} http {{ {scratch} {server} }}")
    return [program("nginx", "nginx"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
