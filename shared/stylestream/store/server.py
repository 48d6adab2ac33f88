"""A ClickHouse server, by URL."""

from contextlib import ExitStack
from urllib.parse import unquote, urlsplit

import clickhouse_connect
from clickhouse_connect.driver.client import Client

from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store.database import DATABASE, SESSION

_OLDEST = "25.8"


def version_of(text: str) -> tuple[int, ...]:
    """The year and the month."""
    return tuple(map(int, text.split(".")[:2]))


def connect_to_server(
    settings: Settings, create: bool, deadline: int, resources: ExitStack
) -> Client:
    try:
        parts = urlsplit(settings.clickhouse_url.get_secret_value())
        port = parts.port or {"http": 8123, "https": 8443}[parts.scheme]
        valid = parts.scheme in ("http", "https") and parts.hostname
    except (ValueError, KeyError):
        valid = False
    if not valid:  # the message must not repeat the URL, which may hold a password
        raise UserError("clickhouse_url must look like http[s]://user:password@host:port/database")
    client = clickhouse_connect.get_client(
        interface=parts.scheme,
        host=parts.hostname,
        port=port,
        username=unquote(parts.username or "default"),
        password=unquote(parts.password or ""),
        ca_cert=settings.clickhouse_ca and str(settings.clickhouse_ca),
        client_cert=settings.clickhouse_certificate and str(settings.clickhouse_certificate),
        tls_mode="strict" if parts.password else None,  # else a certificate replaces the password
        send_receive_timeout=deadline,
        settings=SESSION,
        compress=False,
        autogenerate_session_id=False,
    )
    resources.callback(client.close)
    if version_of(found := str(client.server_version)) < version_of(_OLDEST):
        raise UserError(f"the server is ClickHouse {found}: StyleStream needs {_OLDEST} or newer")
    name = {"name": unquote(parts.path.strip("/")) or DATABASE}
    # Asking first spares users who were given a database, and no right to create one.
    if not client.query(
        "SELECT 1 FROM system.databases WHERE name = {name:String}", name
    ).row_count:
        if not create:
            raise UserError(
                f"the server has no database {name['name']}: `stylestream run` makes it"
            )
        client.raw_query("CREATE DATABASE IF NOT EXISTS {name:Identifier}", name)
    client.database = name["name"]
    return client
