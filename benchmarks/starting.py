"""Times what is paid for each start: one more tiny run in a study, and `predict` on one row.

    ./run python benchmarks/starting.py

Run it on an idle machine: it counts the whole machine's CPU time.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

FEW, MANY, ROUNDS = 2, 22, 3
TINY = "{quick: {control-pair: {runs: [bilstm], settings: {epochs: 1, seeds: %s}}}}"
SAMPLE = Path(__file__).parents[1] / "docs/synthetic-reviews.csv"
IMPORTS_AND_PARSER = """
import treewise.serving.predictor
from treewise.config.data import Parser
from treewise.parsing import open_parser
open_parser(Parser(kind="spacy"), "en")
"""


def seconds(folder: Path, *command: object) -> tuple[float, float]:
    """On the clock, and of the CPUs."""

    def busy() -> float:
        times = psutil.cpu_times()
        return times.user + times.nice + times.system

    started, used = time.perf_counter(), busy()
    subprocess.run([*map(str, command)], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started, busy() - used


def study(folder: Path, runs: int) -> float:
    folder.mkdir()
    seconds(folder, "treewise", "init")
    config = f"suites={TINY % [*range(runs)]}"
    return seconds(folder, "snakemake", "-c1", "results/tables", "--config", config)[1]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, python = Path(name), (sys.executable, "-c")
        more = (study(folder / "many", MANY) - study(folder / "few", FEW)) / (MANY - FEW)
        torch = median(seconds(folder, *python, "import torch")[1] for _ in range(ROUNDS))
        flags = "--task", "document", "--vectors", "none", "--epochs", 1, "--tracking-uri", "none"
        seconds(folder, "treewise", "train", "--train", SAMPLE, "--out", "model", *flags)
        (folder / "row.txt").write_text("The battery is fine.\n")
        sides = ("treewise", "predict", "model", "row.txt"), (*python, IMPORTS_AND_PARSER)
        turns = [[seconds(folder, *side)[0] for side in sides] for _ in range(ROUNDS)]
    predict, least = map(median, zip(*turns, strict=True))
    found = {"one_more_run_cpu_s": more, "import_torch_cpu_s": torch}
    print(json.dumps(found | {"predict_s": predict, "imports_and_parser_s": least}, indent=1))


if __name__ == "__main__":
    main()
