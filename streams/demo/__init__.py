"""A sample broadcast, tagged live with no broker."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("sample")
CHANNELS = ("morning-news", "city-radio", "world-report")
