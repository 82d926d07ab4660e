import subprocess

from tests.support.services import program


def certify(folder, name):
    """Writes NAME.key and NAME.pem, a certificate for 127.0.0.1 that is its own authority."""
    command = [program("openssl", "openssl"), "req", "-x509", "-nodes", "-subj", f"/CN={name}"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
