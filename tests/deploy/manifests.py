"""What is in deploy/, as Docker Compose and Kustomize read it."""

import subprocess
from functools import cache
from pathlib import Path

import yaml

from tools.programs import program

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def output_of(name, *arguments, **options):
    done = subprocess.run([program(name), *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def compose_services():
    """Compose checks the file against its schema as it reads it."""
    config = output_of("docker-compose", "--file", DEPLOY / "compose.yaml", "config")
    return yaml.safe_load(config)["services"]


@cache
def kubernetes_objects():
    return list(yaml.safe_load_all(output_of("kustomize", "build", DEPLOY / "kubernetes")))


def kubernetes_object(kind, name):
    [found] = (
        item
        for item in kubernetes_objects()
        if item["kind"] == kind and item["metadata"]["name"].startswith(name)
    )
    return found


def container(deployment):
    """A Deployment's container, with its whole environment under `environment`."""
    [found] = kubernetes_object("Deployment", deployment)["spec"]["template"]["spec"]["containers"]
    settings = kubernetes_object("ConfigMap", found["envFrom"][0]["configMapRef"]["name"])["data"]
    return found | {"environment": settings | {var["name"]: var["value"] for var in found["env"]}}
