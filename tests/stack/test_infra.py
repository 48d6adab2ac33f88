import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
INFRA = HERE.parents[1] / "infra"


def run(*command, **variables):
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_compose_is_valid_private_and_has_no_default_password():
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(program[0]) or run(*program, "version").returncode:
        pytest.skip("needs Docker Compose")
    config = [
        *program,
        "-f",
        INFRA / "compose.yaml",
        "--profile",
        "*",
        "config",
        "--format",
        "json",
    ]
    assert "CLICKHOUSE_PASSWORD" in run(*config).stderr
    services = json.loads(run(*config, CLICKHOUSE_PASSWORD="x").stdout)["services"]
    hosts = {port["host_ip"] for one in services.values() for port in one.get("ports", [])}
    assert hosts == {"127.0.0.1"}
    assert [name for name, one in services.items() if "healthcheck" not in one] == ["repository"]


def test_the_alert_rules_fire_on_faults_only():
    if not shutil.which("promtool"):
        pytest.skip("needs Prometheus's promtool")
    for check in (
        ("check", "config", INFRA / "prometheus" / "prometheus.yml"),
        ("test", "rules", HERE / "rules_test.yml"),
    ):
        result = run("promtool", *check)
        assert result.returncode == 0, result.stdout + result.stderr
