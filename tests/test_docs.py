"""The manual's `sh` and `python` blocks run as written. `shell` blocks cannot run here."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from latticetag.streams.demo import SAMPLE
from tests.commands import LATTICETAG, PATIENCE
from tools.ports import free_port

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def script_of(page, broker):
    """One shell for the page, so that a worker started in one block serves the next."""
    lines = [f'latticetag() {{ {" ".join(LATTICETAG)} "$@"; }}']
    for language, code in BLOCK.findall(page.read_text()):
        lines.append(code if language == "sh" else f"{sys.executable} - <<'END'\n{code}END")
    script = "\n".join(lines).replace("127.0.0.1:9092", broker)
    return re.sub(r"--http \S+", f"--http 127.0.0.1:{free_port()}", script)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
@pytest.mark.usefixtures("ffmpeg")
def test_the_examples_run(page, tmp_path, broker, app, sample_model):
    if page.name != "README.md":  # which makes these itself
        shutil.copytree(SAMPLE, tmp_path / "sample")
        shutil.copy(sample_model, tmp_path / "news.model")
    with (tmp_path / "log").open("w") as log:
        shell = subprocess.Popen(
            ["bash", "-euxo", "pipefail", "-c", script_of(page, broker)],
            cwd=tmp_path,
            env=os.environ | {"LATTICETAG_BROKER": broker, "LATTICETAG_APP": app},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            assert shell.wait(PATIENCE) == 0, (tmp_path / "log").read_text()[-3000:]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
