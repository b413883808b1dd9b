"""A throwaway certificate authority, with a certificate for a broker and one for a client."""

import ipaddress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

from tools.ports import LOOPBACK

STORE_PASSWORD = "throwaway"
_AUTHORITY = "latticetag test authority"
_PEM = serialization.Encoding.PEM
_SIGNS_CERTIFICATES = x509.KeyUsage(False, False, False, False, False, True, False, False, False)


@dataclass(frozen=True)
class Certificates:
    """PEM files for clients, and the PKCS #12 stores that Java wants."""

    ca_file: Path
    cert_file: Path
    key_file: Path
    key_store: Path
    trust_store: Path


def make_certificates(folder: Path) -> Certificates:
    names = ("ca.pem", "client.pem", "client.key", "broker.p12", "trusted.p12")
    files = Certificates(*(folder / name for name in names))
    ca_key, broker_key, client_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
    authority = _issue(_AUTHORITY, ca_key, ca_key)
    files.ca_file.write_bytes(authority.public_bytes(_PEM))
    files.cert_file.write_bytes(_issue("client", client_key, ca_key).public_bytes(_PEM))
    files.key_file.write_bytes(
        client_key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
    )
    locked = serialization.BestAvailableEncryption(STORE_PASSWORD.encode())
    broker = _issue("broker", broker_key, ca_key)
    files.key_store.write_bytes(
        pkcs12.serialize_key_and_certificates(b"broker", broker_key, broker, [authority], locked)
    )
    files.trust_store.write_bytes(
        pkcs12.serialize_java_truststore([pkcs12.PKCS12Certificate(authority, b"ca")], locked)
    )
    return files


def _issue(
    name: str, key: ec.EllipticCurvePrivateKey, ca_key: ec.EllipticCurvePrivateKey
) -> x509.Certificate:
    now, is_authority = datetime.now(UTC), key is ca_key
    hosts = [x509.IPAddress(ipaddress.ip_address(LOOPBACK))]
    builder = (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(f"CN={name}"))
        .issuer_name(x509.Name.from_rfc4514_string(f"CN={_AUTHORITY}"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=30))
        .add_extension(x509.BasicConstraints(is_authority, None), critical=True)
        .add_extension(
            _SIGNS_CERTIFICATES if is_authority else x509.SubjectAlternativeName(hosts),
            critical=False,
        )
        # Python 3.13 refuses a chain without key identifiers.
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False
        )
    )
    return builder.sign(ca_key, hashes.SHA256())
