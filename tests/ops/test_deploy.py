"""The files in deploy/, tried with their own tools where those are installed."""

import json
import re
import shutil
import subprocess

import httpx
import pytest
import yaml

from tdtstream.settings import Settings, load_settings
from tests.ops.support import ROOT, SAMPLE, wait_for
from tools.broker import free_port
from tools.references import DOCS, PAGES

DEPLOY = ROOT / "deploy"
ALERTS = DEPLOY / "prometheus/alerts.yml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
PANELS = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}: install it")


def run(name, *arguments):
    result = subprocess.run([program(name), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("file", PAGES)
def test_reference_pages_are_in_step_with_the_code(file):
    assert (DOCS / file).read_text(encoding="utf-8") == PAGES[file](), "run `make references`"


def test_the_example_settings_show_the_defaults():
    assert load_settings(ROOT / "config.yaml").model_dump() == Settings().model_dump()


def test_alerts_fire_when_they_should():
    run("promtool", "test", "rules", ALERTS.with_name("alerts_test.yml"))


def test_each_alert_has_a_test_and_a_runbook_entry():
    alerts = {rule["alert"] for rule in RULES if "alert" in rule}
    tested = re.findall(r"alertname: (\w+)", ALERTS.with_name("alerts_test.yml").read_text())
    entries = re.findall(r"^### (Tdtstream\w+)", (DOCS / "operating.md").read_text(), re.M)
    assert alerts == set(tested) == set(entries)


def test_panels_use_only_metrics_that_exist():
    used = set(re.findall(r"\b(tdtstream_\w+?)(?:_bucket)?\b", " ".join(QUERIES)))
    assert used
    assert used <= set(re.findall(r"`(tdtstream_\w+)`", PAGES["metrics.md"]()))


def test_prometheus_finds_data_for_every_panel_and_alert(site, tmp_path):
    (bad := tmp_path / "bad.jsonl").write_text('{"title":\n')
    site.command("send", SAMPLE, bad)
    address = f"127.0.0.1:{free_port()}"
    command = [program("prometheus"), f"--web.listen-address={address}"]
    command += ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    # An alert's whole expression is empty while all is well, so its selectors are tried instead.
    selectors = re.findall(r"\btdtstream_\w+(?:\{.*?\})?", " ".join(rule["expr"] for rule in RULES))
    queries = [q.replace("$job", "news").replace("$__rate_interval", "1m") for q in QUERIES]

    def empty():
        url = f"http://{address}/api/v1/query"
        answers = {q: httpx.get(url, params={"query": q}).json() for q in queries + selectors}
        return [query for query, answer in answers.items() if not answer["data"]["result"]]

    with site.daemon() as daemon:
        job = {"job_name": "news", "static_configs": [{"targets": [f"127.0.0.1:{daemon.port}"]}]}
        config = {"global": {"scrape_interval": "500ms"}, "scrape_configs": [job]}
        (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(config))
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as prometheus:
            try:
                daemon.wait_until_ready()
                wait_for(lambda: httpx.get(f"http://{address}/-/ready").is_success)
                wait_for(lambda: not empty(), seconds=40)
            except TimeoutError:
                pytest.fail(f"no data for {empty()}")
            finally:
                prometheus.kill()


def test_kubernetes_gets_three_probed_roles_with_valid_settings(tmp_path):
    rendered = run("kubectl", "kustomize", DEPLOY / "kubernetes/autoscaled")
    objects = list(yaml.safe_load_all(rendered))
    pods = [each["spec"]["template"] for each in objects if "template" in each.get("spec", {})]
    containers = [container for pod in pods for container in pod["spec"]["containers"]]
    assert sorted(each["args"][2] for each in containers) == ["analyser", "detector", "viewer"]
    for container in containers:
        assert container["livenessProbe"]["httpGet"]["path"] == "/healthz"
        assert container["readinessProbe"]["httpGet"]["path"] == "/readyz"
        assert container["securityContext"]["readOnlyRootFilesystem"]
    (scaler,) = (each["spec"] for each in objects if each["kind"] == "ScaledObject")
    assert scaler["triggers"][0]["metadata"]["ignoreNullValues"] == "false"
    (config,) = (each["data"]["config.yaml"] for each in objects if each["kind"] == "ConfigMap")
    (tmp_path / "config.yaml").write_text(config)
    assert len(load_settings(tmp_path / "config.yaml").viewer.detectors) == 2
