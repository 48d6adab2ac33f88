"""Apache Kafka, fetched with Maven, as one node in KRaft mode."""

import hashlib
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from infra.stack.processes import HOST, PROGRAMS, Service, free_port
from stylestream.errors import UserError

_POM = Path(__file__).parents[1] / "kafka" / "pom.xml"
_CLUSTER_ID = "c3R5bGVzdHJlYW0tbG9jYQ"


def kafka(folder: Path, port: int, more: Mapping[str, object] = {}) -> Service:
    java = ["java", "-Xmx768m", "-XX:+UseSerialGC", "-cp", f"{_libraries()}/*"]
    controller = f"{HOST}:{free_port()}"
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{controller}",
        "log.dirs": folder.resolve() / "kafka",
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "group.initial.rebalance.delay.ms": 0,
        "log.cleaner.dedupe.buffer.size": 2**24,
    }
    if extra := more.get("listeners"):
        more = {**more, "listeners": f"{properties['listeners']},{extra}"}
    config, log = folder / "kafka.properties", folder / "kafka.log"
    config.write_text("".join(f"{key}={value}\n" for key, value in {**properties, **more}.items()))
    formatting = ["format", "--ignore-formatted", "-t", _CLUSTER_ID, "-c", str(config)]
    tool = subprocess.run([*java, "kafka.tools.StorageTool", *formatting], capture_output=True)
    if tool.returncode:
        raise UserError(f"Kafka's folder could not be formatted:\n{tool.stderr.decode()[-2000:]}")
    return Service(
        [*java, "kafka.Kafka", config], log, lambda: b"Kafka Server started" in log.read_bytes()
    )


def _libraries() -> Path:
    folder = PROGRAMS / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:8]}"
    if not shutil.which("java") or not (folder.exists() or shutil.which("mvn")):
        raise UserError("Kafka needs Java 17 or newer, and Maven to fetch it")
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={unfinished}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "-f", str(_POM), *fetch], check=True)
        unfinished.rename(folder)
    return folder
