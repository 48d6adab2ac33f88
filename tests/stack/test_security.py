import ssl
from contextlib import ExitStack

import trustme
from cryptography.hazmat.primitives import serialization

from infra.stack.kafka import kafka
from infra.stack.processes import free_port
from infra.stack.triton import triton
from tests.commands import stylestream
from tests.servers import clickhouse_front
from tests.stack.cluster import Cluster

SECRET = "hush-hush"
PROTOCOLS = "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL"


def test_the_whole_path_over_mutual_tls_with_passwords(can_run, clean, tmp_path):
    authority = trustme.CA()
    ca, server, client = (tmp_path / f"{name}.pem" for name in ("ca", "server", "client"))
    authority.cert_pem.write_to_path(ca)
    for path in (server, client):
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(path)
    plain, secure, grpc = free_port(), free_port(), free_port()
    login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_me="{SECRET}";'
    listener = {
        "listeners": f"SASL_SSL://127.0.0.1:{secure}",
        "advertised.listeners": f"PLAINTEXT://127.0.0.1:{plain},SASL_SSL://localhost:{secure}",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.security.protocol.map": PROTOCOLS,
        "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
        "listener.name.sasl_ssl.ssl.client.auth": "required",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": pkcs8(server),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": ca,
    }
    flags = [
        *("--grpc-use-ssl=1", "--grpc-use-ssl-mutual=1", f"--grpc-root-cert={ca}"),
        *(f"--grpc-server-cert={server}", f"--grpc-server-key={server}"),
        f"--grpc-restricted-protocol=inference:key={SECRET}",
    ]
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=ca)
    tls.load_cert_chain(server)
    tls.verify_mode = ssl.CERT_REQUIRED

    with ExitStack() as running:
        services = kafka(tmp_path, plain, listener), triton(tmp_path, grpc, flags)
        for service in list(map(running.enter_context, services)):
            service.wait_until_ready()
        https = running.enter_context(clickhouse_front(tmp_path / "server", tls=tls))
        settings = {
            "KAFKA": f"localhost:{secure}",
            "KAFKA_USERNAME": "me",
            "KAFKA_PASSWORD": SECRET,
            "TRITON_URL": f"grpcs://localhost:{grpc}",
            "CLICKHOUSE_URL": f"https://me:{SECRET}@localhost:{https}",
        }
        for name in ("KAFKA", "TRITON", "CLICKHOUSE"):
            settings |= {f"{name}_CA": str(ca), f"{name}_CERTIFICATE": str(client)}
        variables = {f"STYLESTREAM_{name}": value for name, value in settings.items()}
        cluster = Cluster(tmp_path, variables, running)

        wrong = variables | {"STYLESTREAM_KAFKA_PASSWORD": f"not-{SECRET}"}
        refusal = stylestream("produce", clean.manifest, env=wrong, status=1)
        assert "Invalid username or password" in refusal
        cluster.command("produce", clean.manifest)
        cluster.start(
            "store", "vision", triton_headers=f'{{"triton-grpc-protocol-key": "{SECRET}"}}'
        )
        assert cluster.views() == clean.views
    assert SECRET not in refusal + "".join(one.log.read_text() for one in cluster.workers)


def pkcs8(pem):
    """Kafka reads no other form of key."""
    from_file = serialization.load_pem_private_key(pem.read_bytes(), None)
    key = from_file.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    chain = pem.read_bytes()[pem.read_bytes().index(b"-----BEGIN CERTIFICATE") :]
    pem.with_suffix(".pkcs8").write_bytes(key + chain)
    return pem.with_suffix(".pkcs8")
