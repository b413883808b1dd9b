import re

import kubernetes_validate
import yaml

from tests.deploy.manifests import (
    DEPLOY,
    ROOT,
    compose_services,
    container,
    kubernetes_object,
    kubernetes_objects,
    output_of,
)
from tools import dashboard


def test_compose_publishes_ports_on_loopback_only():
    ports = [port for service in compose_services().values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_prometheus_scrapes_the_port_that_compose_gives_the_workers():
    config = DEPLOY / "prometheus/prometheus.yml"
    output_of("promtool", "check", "config", config)
    [found_by] = yaml.safe_load(config.read_text())["scrape_configs"][0]["dns_sd_configs"]
    worker = compose_services()[found_by["names"][0]]
    assert worker["environment"]["LATTICETAG_HTTP"] == f"0.0.0.0:{found_by['port']}"


def test_kubernetes_objects_fit_their_schemas():
    built_in = [item for item in kubernetes_objects() if item["kind"] != "ScaledObject"]
    assert len(built_in) == 6
    for item in built_in:
        kubernetes_validate.validate(item, "1.31", strict=True)


def test_keda_watches_the_lag_of_these_workers():
    settings = container("latticetag-worker")["environment"]
    scaling = kubernetes_object("ScaledObject", "latticetag")["spec"]
    lag = scaling["triggers"][0]["metadata"]
    assert kubernetes_object("Deployment", scaling["scaleTargetRef"]["name"])
    assert lag["bootstrapServers"] == settings["LATTICETAG_BROKER"]
    assert lag["consumerGroup"] == settings["LATTICETAG_APP"]
    assert lag["topic"] == f"{settings['LATTICETAG_APP']}.lattices"
    assert scaling["maxReplicaCount"] == int(settings["LATTICETAG_PARTITIONS"])


def test_every_alert_passes_its_test_and_links_to_the_runbook():
    tests = DEPLOY / "prometheus/alerts.test.yml"
    output_of("promtool", "test", "rules", tests)
    [group] = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
    for rule in group["rules"]:
        assert rule["alert"] in tests.read_text()
        page, anchor = rule["annotations"]["runbook_url"].split("#")
        headings = re.findall("^#+ (.*)", (ROOT / page).read_text(), re.MULTILINE)
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_committed_dashboard_is_the_one_that_its_script_writes():
    assert dashboard.PATH.read_text() == dashboard.dashboard_json(), "run: make dashboard"
