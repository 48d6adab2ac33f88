"""Hands one notification to one receiver. A URL may hold a secret, so no message repeats it."""

import base64
import hashlib
import hmac
import logging
import re
import time
from typing import Any

import msgspec
import urllib3

from stylestream.alerter.payloads import text_of
from stylestream.errors import OutageError, UserError
from stylestream.settings import KAFKA_RECEIVER, Receiver, Settings

_TIMEOUT_SECONDS = 10
_NO_MARKUP = str.maketrans("<>@", "\u2039\u203a\uff20")  # chats make links and pings of these

# The URLs that Slack, Discord and Google Chat hand out. They refuse Alertmanager's format.
_CHAT_WEBHOOK = re.compile(r"https://(hooks\.slack|discord(app)?|chat\.googleapis)\.com/")


def is_plain_webhook(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and not _CHAT_WEBHOOK.match(url)


def label_of(receiver: Receiver) -> str:
    url = receiver.url.get_secret_value()
    return f"{url.partition('://')[0][:20]}-{hashlib.sha256(url.encode()).hexdigest()[:8]}"


def send(settings: Settings, receiver: Receiver, payload: bytes) -> None:
    """Raises OutageError unless the receiver has taken it."""
    url, content = receiver.url.get_secret_value(), msgspec.json.decode(payload)
    if url == KAFKA_RECEIVER:
        _to_kafka(settings, content["groupKey"], payload)
    elif is_plain_webhook(url):
        _to_webhook(url, receiver.secret.get_secret_value(), content["groupKey"], payload)
    else:
        _through_apprise(url, content)


def signature(secret: str, notification_id: str, timestamp: int, payload: bytes) -> str:
    signed = f"{notification_id}.{timestamp}.".encode() + payload
    return "v1," + base64.b64encode(hmac.digest(secret.encode(), signed, "sha256")).decode()


def _to_webhook(url: str, secret: str, notification_id: str, payload: bytes) -> None:
    now = int(time.time())
    headers = {"Content-Type": "application/json", "Webhook-Id": notification_id}
    headers["Webhook-Timestamp"] = str(now)
    if secret:
        headers["Webhook-Signature"] = signature(secret, notification_id, now, payload)
    try:
        if login := urllib3.util.parse_url(url).auth:
            headers |= urllib3.make_headers(basic_auth=login)
        options: dict[str, Any] = {"retries": False, "preload_content": False}
        with urllib3.request(
            "POST", url, body=payload, headers=headers, timeout=_TIMEOUT_SECONDS, **options
        ) as reply:
            if not 200 <= reply.status < 300:
                raise OutageError(f"status {reply.status}")
    except urllib3.exceptions.HTTPError as error:
        raise OutageError(type(error).__name__) from None


def _through_apprise(url: str, content: dict[str, Any]) -> None:
    import apprise

    logging.getLogger("apprise").disabled = True
    services = apprise.Apprise()
    if not services.add(url):
        raise UserError("Apprise does not know this kind of URL")
    title, body = (text.translate(_NO_MARKUP) for text in text_of(content))
    if not services.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
        raise OutageError("the service did not take it")


def _to_kafka(settings: Settings, notification_id: str, payload: bytes) -> None:
    from stylestream.kafka.broker import Broker
    from stylestream.kafka.messages import Outgoing
    from stylestream.kafka.sender import Sender

    broker = Broker(settings)
    broker.create_topics()
    with Sender(broker) as sender:
        sender.send_all([Outgoing("alerts", payload, notification_id.encode())])
