"""Run benchmark suites: ``python -m benchmarks [SUITE ...] [--data FOLDER]``."""

import argparse
import importlib
import os
import platform
import warnings
from importlib.metadata import version
from pathlib import Path

_NOT_SUITES = {"__init__", "__main__", "measure", "peers", "sources"}
SUITES = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - _NOT_SUITES)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites",
        nargs="*",
        default=["distances", "kmeans"],
        help=f"any of {', '.join(SUITES)}; SUITE.PART runs one table (default: distances, kmeans)",
    )
    parser.add_argument("--data", type=Path, help="NAME.npz files; without them, data is generated")
    parser.add_argument("--reference", type=Path, help="CSV files of published figures")
    options = parser.parse_args()
    # One thread each. These are read when the libraries are first imported.
    for pool in "OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON":
        os.environ[f"{pool}_NUM_THREADS"] = "1"
    warnings.filterwarnings("ignore", module="aeon|tslearn")

    from llvmlite.binding import get_host_cpu_name

    from .sources import Sources

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    print(f"{get_host_cpu_name()}, Python {platform.python_version()}, {libraries}")
    for name in options.suites:
        suite, _, part = name.partition(".")
        if suite not in SUITES:
            parser.error(f"unknown suite {suite!r}")
        for table in importlib.import_module(f"benchmarks.{suite}").TABLES:
            if part in ("", table.__name__):
                print(f"\n{suite}.{table.__name__}: {table.__doc__}", flush=True)
                table(Sources(options.data, options.reference))


if __name__ == "__main__":
    main()
