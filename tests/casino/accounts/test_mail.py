"""A password reset, through a real SMTP server that insists on TLS and a password."""

import email
import email.policy
import re
import ssl
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.certificates import certify
from tests.support.page_client import sign_in
from tests.support.services import free_port
from tests.support.settings_files import read_settings

NEW = "ivory felt 1789"
SCHEMES = pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
# aiosmtpd does not count implicit TLS as TLS when it warns about passwords, and it uses a
# deprecated attribute of its own.
pytestmark = [
    pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data"),
    pytest.mark.sqlite_only,
]


class Mailbox:
    def __init__(self):
        self.mails, self.sign_ins = [], []

    def authenticate(self, server, session, envelope, mechanism, credentials):
        self.sign_ins.append(tuple(credentials))
        return AuthResult(success=True)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        assert server.transport.get_extra_info("ssl_object")
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def serve_mail(settings, monkeypatch, tmp_path):
    """Starts a server, and sets the site's mail up from an EMAIL_URL as an operator would."""

    def serve(scheme, trusted="server", host="127.0.0.1"):
        for name in {"server", trusted}:
            certify(tmp_path, name)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
        tls = {"tls_context": context, "require_starttls": True}
        if scheme == "smtp+ssl":
            tls = {"ssl_context": context, "auth_require_tls": False}
        mailbox, port = Mailbox(), free_port()
        server = Controller(
            mailbox,
            hostname="127.0.0.1",
            port=port,
            server_hostname="localhost",
            ready_timeout=60,
            authenticator=mailbox.authenticate,
            auth_required=True,
            **tls,
        )
        server.start()
        cleanup.callback(server.stop)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / f"{trusted}.pem"))
        monkeypatch.setenv("EMAIL_URL", f"{scheme}://pit%40example.org:p%2Fw@{host}:{port}")
        for name, value in read_settings("accounts").items():
            if name.startswith(("EMAIL_", "DEFAULT_FROM_")):
                setattr(settings, name, value)
        settings.EMAIL_TIMEOUT = 60
        return mailbox

    with ExitStack() as cleanup:
        yield serve


@pytest.mark.slow
@SCHEMES
def test_the_link_arrives_and_sets_a_password(alice, client, serve_mail, scheme):
    mailbox = serve_mail(scheme)
    client.post("/reset", {"email": "alice@example.org"}, headers={"Accept-Language": "fr"})
    [mail] = mailbox.mails
    assert mailbox.sign_ins == [(b"pit@example.org", b"p/w")]
    assert (mail["From"], mail["To"]) == ("pit@example.org", "alice@example.org")
    assert "mot de passe" in mail.get_content()
    link = re.search(r"http://testserver(\S+)", mail.get_content())[1]
    client.post(client.get(link).url, {"new_password1": NEW, "new_password2": NEW})
    assert sign_in(client, password=NEW).status_code == 302


@pytest.mark.slow
@SCHEMES
@pytest.mark.parametrize("flaw", [{"trusted": "another"}, {"host": "localhost"}])
def test_nothing_goes_to_a_server_with_the_wrong_certificate(
    alice, client, serve_mail, caplog, scheme, flaw
):
    mailbox = serve_mail(scheme, **flaw)
    assert client.post("/reset", {"email": "alice@example.org"}).url == "/reset/sent"
    assert (mailbox.mails, mailbox.sign_ins) == ([], [])
    assert "CERTIFICATE_VERIFY_FAILED" in caplog.text
