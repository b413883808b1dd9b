"""What the benchmarks have in common."""

import argparse
import gc
from pathlib import Path


def run_parts(description, parts):
    """Each part is a function that takes the parsed arguments and prints what it measures."""
    named = {part.__name__.replace("_", "-"): part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder that holds en and zh")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(named)}")
    parser.add_argument("--on", choices=("dev", "test"), default="test", help="tune on dev only")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="where to draw figures")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - named.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or named:
        print(f"\n## {name}: {named[name].__doc__.splitlines()[0]}", flush=True)
        named[name](arguments)


def settle_heap():
    """So that no garbage collection walks the libraries and corpora while something is timed."""
    gc.collect()
    gc.freeze()


def show(*cells):
    print(" | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells), flush=True)
