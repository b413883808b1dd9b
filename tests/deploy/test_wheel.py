import shutil
import subprocess
import sys
import zipfile

from tests.deploy.manifests import DEPLOY, ROOT


def test_the_image_s_sources_build_a_wheel_with_every_file(tmp_path):
    ignored = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    source = tmp_path / "source"
    source.mkdir()
    for name in (line[1:] for line in ignored if line.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, source)
    files = {
        f"latticetag/{path.relative_to(source)}" for path in source.glob("*/**/*") if path.is_file()
    }
    build = [
        "wheel",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--wheel-dir",
        tmp_path,
        source,
    ]
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
    assert "latticetag/streams/demo/sample/lattices/city-radio-01.slf.gz" in files
