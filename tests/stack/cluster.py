import re
from functools import cached_property
from threading import Event

import urllib3

from infra.stack.processes import free_port
from infra.stack.workers import worker
from stylestream.kafka.broker import Broker
from stylestream.kafka.lag import lag_of
from stylestream.kafka.sender import Sender
from stylestream.retries import patiently
from stylestream.settings import Settings
from tests.commands import records, stylestream, views_of, wait_until

_BEHIND = """
    SELECT (SELECT count() FROM photos) != (
        SELECT sum(photos) FROM shown_window_rows WHERE period = 'year'
    ) AS behind
"""


class Cluster:
    def __init__(self, folder, variables, running):
        self.folder, self.variables, self._running = folder, variables, running
        self.workers = []

    @cached_property
    def settings(self):
        names = {name.removeprefix("STYLESTREAM_").lower(): name for name in self.variables}
        return Settings(**{field: self.variables[name] for field, name in names.items()})

    @cached_property
    def broker(self):
        return Broker(self.settings)

    def start(self, *roles, wait=True, flags=(), **settings):
        more = {f"STYLESTREAM_{name.upper()}": str(value) for name, value in settings.items()}
        started = []
        for role in roles:
            port, log = free_port(), self.folder / f"{role}-{len(self.workers)}.log"
            service = worker(role, log, port, self.variables | more, *flags)
            service.port = port
            started.append(self._running.enter_context(service))
            self.workers.append(service)
        return [one.wait_until_ready() if wait else one for one in started]

    def command(self, *arguments, **options):
        return stylestream(*arguments, env=self.variables, **options)

    def records(self, *arguments):
        return records(*arguments, env=self.variables)

    def send(self, *messages):
        self.broker.create_topics()
        with Sender(self.broker) as sender:
            sender.send_all(messages)

    def lag(self, group):
        return patiently(lambda: lag_of(self.broker, group), Event(), seconds=60)

    def wait_for_some(self, service, photos=4):
        """Until the stream is under way, and not over."""
        wait_until(lambda: metric(service, "stylestream_photos_total") >= photos)
        assert self.lag("vision") > 0

    def views(self):
        """Once the workers have done all there is to do, and without being stopped."""
        wait_until(lambda: not self.lag("vision") and not self.lag("store"))
        wait_until(lambda: not self.records("sql", _BEHIND)[0]["behind"])
        return views_of(self.settings.data, self.variables)


def page(service, path):
    return urllib3.request("GET", f"http://127.0.0.1:{service.port}{path}", retries=False)


def metric(service, name):
    text = page(service, "/metrics").data.decode()
    return float(re.search(rf"^{re.escape(name)} (\S+)", text, re.MULTILINE)[1])
