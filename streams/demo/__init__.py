"""A sample broadcast, tagged live with no broker."""

from pathlib import Path

from latticetag.core.errors import InputError

SAMPLE = Path(__file__).with_name("sample")
CHANNELS = ("morning-news", "city-radio", "world-report")


def export_sample(folder: Path) -> None:
    """Copies the sample, unless that would overwrite a file that differs."""
    files = {path.relative_to(SAMPLE): path.read_bytes() for path in SAMPLE.rglob("*.*")}
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise InputError(f"{folder / name} would be overwritten: name a new folder")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
