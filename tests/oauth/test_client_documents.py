"""Names are resolved by a fake, and the only address that is ever connected to is this test's own on loopback."""

import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from app.oauth import public_fetch
from tests.oauth.chat import CALLBACK, Chat, query_of

NOT_PUBLIC = (
    "127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 0.0.0.0 "
    "224.0.0.1 :: ::1 fe80::1 fec0::1 fd00:ec2::254 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ff0e::1"
).split()


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(autouse=True)
def addresses(monkeypatch):
    async def resolve(_host):
        return found

    found = ["127.0.0.1"]
    monkeypatch.setattr(public_fetch, "resolve", resolve)
    return found


def write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=chat.example")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("chat.example")]), critical=False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.headers["host"])
        self.send_response(self.server.status)
        self.send_header("Cache-Control", "max-age=600")
        self.send_header("Location", self.server.url)
        self.send_header("Content-Length", str(len(body := json.dumps(self.server.document).encode())))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def host(tmp_path, monkeypatch):
    write_certificate(pem := tmp_path / "chat.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    monkeypatch.setattr(public_fetch, "is_public", lambda address: str(address) == "127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url, server.status, server.asked = f"https://chat.example:{server.server_port}/client.json", 200, []
        server.document = {"client_id": server.url, "client_name": "Chat", "redirect_uris": [CALLBACK]}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def described_at(orbit, url):
    chat = Chat(orbit)
    chat.registered = chat.credentials = {"client_id": url}
    return chat


def test_a_client_connects_by_its_document_which_is_kept_as_long_as_it_says(orbit, owner, host, clock):
    host.document |= {
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
    }
    chat = described_at(orbit, host.url)
    assert owner.get(chat.ask())["published_by"] == "chat.example"
    tokens = chat.connect()
    assert chat.authorize(redirect_uri="https://elsewhere.example/").status_code == 400
    assert chat.works(tokens) and host.asked == [f"chat.example:{host.server_port}"]
    clock.advance(minutes=11)
    host.document["redirect_uris"] = ["https://chat.example/moved"]
    assert chat.authorize().status_code == 400
    host.status = 503
    clock.advance(minutes=11)
    assert chat.works(chat.refresh(tokens))


def test_a_document_that_is_wrong_is_refused_with_the_cause(orbit, host):
    chat, sound = described_at(orbit, host.url), host.document
    for cause, change in {
        "own address": {"client_id": "https://other.example/client.json"},
        "must be JSON": {"redirect_uris": []},
        "must be HTTPS": {"redirect_uris": ["javascript:alert(1)"]},
        "method none": {"token_endpoint_auth_method": "client_secret_post"},
        "over the limit": {"client_name": "x" * 20_000},
    }.items():
        host.document = sound | change
        assert cause in chat.authorize().json()["error_description"]
    host.document, host.status = sound, 302
    assert "status 302" in chat.authorize().text and len(host.asked) == 6
    assert "valid certificate" in chat.authorize(client_id=host.url.replace("chat.", "other.")).text


def test_nothing_is_fetched_from_an_address_that_is_not_public(orbit, addresses, monkeypatch):
    async def connect_to_nothing(address, _url):
        reached.append(address)
        raise public_fetch.NotFetched("this is a test")

    reached = []
    monkeypatch.setattr(public_fetch, "get_from", connect_to_nothing)
    chat = described_at(orbit, "https://chat.example/client.json")
    for address in NOT_PUBLIC:
        addresses[:] = ["93.184.215.14", address]
        assert "no public address" in chat.authorize().text, address
    addresses[:] = ["93.184.215.14", "2606:4700::1", "64:ff9b::5db8:d70e"]
    for rest in ("chat.example", "me@chat.example/a", "chat.example/a#b", "chat.example/a/../b", "[/a", "a:99999/a"):
        assert "must be an HTTPS address" in chat.authorize(client_id=f"https://{rest}").text, rest
    assert reached == []
    chat.authorize()
    assert reached == ["93.184.215.14"]

    orbit.runtime.settings.oauth_client_documents = False
    assert (chat.authorize().status_code, len(reached)) == (400, 1)
    assert not orbit.http.get("/.well-known/oauth-authorization-server").json()["client_id_metadata_document_supported"]


def test_the_issuer_is_advertised_and_comes_with_errors_too(orbit, chat):
    metadata = orbit.http.get("/.well-known/oauth-authorization-server").json()
    assert metadata["authorization_response_iss_parameter_supported"]
    assert metadata["client_id_metadata_document_supported"]
    for fault in ({"response_type": "token"}, {"code_challenge": None}, {"resource": "https://other.example"}):
        answer = query_of(chat.authorize(**fault).headers["location"])
        assert (answer["iss"], answer["state"], "error" in answer) == (metadata["issuer"], "s&1", True)
