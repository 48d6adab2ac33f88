"""Runs Kafka, Triton and the workers on this machine, until Ctrl-C."""

import argparse
import subprocess
import sys
from contextlib import ExitStack

from infra.stack.kafka import kafka
from infra.stack.processes import HOST, check_free
from infra.stack.triton import triton
from infra.stack.workers import worker
from stylestream.cli.stopping import stopping_gently
from stylestream.errors import UserError
from stylestream.settings import load_settings

_KAFKA, _TRITON, _FIRST_WORKER = 9092, 8001, 9470


def run(vision_workers: int) -> None:
    roles = dict(enumerate(["store", "alerts", *["vision"] * vision_workers], _FIRST_WORKER))
    for port in (_KAFKA, _TRITON, *roles):
        check_free(port)
    data = load_settings().data
    folder = data / "stack"  # Kafka's offsets say what this store has had, so they stay together
    for private in (data, folder):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    print("Starting Kafka and Triton. The first start fetches both.", flush=True)
    services = [kafka(folder, _KAFKA), triton(folder, _TRITON)]
    local = {"STYLESTREAM_KAFKA": f"{HOST}:{_KAFKA}", "STYLESTREAM_TRITON_URL": f"{HOST}:{_TRITON}"}
    workers = [worker(role, folder / f"{role}-{at}.log", at, local) for at, role in roles.items()]
    with stopping_gently() as stop, ExitStack() as running:
        for group in (services, workers):
            for service in [running.enter_context(one) for one in group]:
                service.wait_until_ready()
        print(f"Ready. Logs are in {folder}. Ctrl-C stops the stack. In another terminal:")
        print("  stylestream produce PHOTOS\n  stylestream status")
        for port, role in roles.items():
            print(f"  curl http://{HOST}:{port}/metrics  # {role}", flush=True)
        while not stop.wait(1):
            for service in services + workers:
                service.check_alive()
    print("Stopped.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vision-workers", type=int, default=1)
    try:
        run(parser.parse_args().vision_workers)
    except (UserError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
