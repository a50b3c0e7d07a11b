"""Each step's CPU time and peak memory on SemEval, and on up to ten times as much.

    ./run python benchmarks/scale.py [--times 10]

Run it in the project's folder, on Linux. The larger corpus is synthetic: copies, each with
its own opening word, so that no text repeats. docs/performance.md gives the figures.
"""

import json
import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from preparing import suite_of

from treewise.api.projects import init
from treewise.common.messages import plain_errors
from treewise.steps.download import download

OPENINGS = ("Also", "Now", "Then", "Still", "Yet", "Here", "Thus", "Again", "Next", "Later")
# Each target adds one step to those before it.
TARGETS = {
    "read": "results/data/copies/examples/finished",
    "parse": "results/data/copies/parses/spacy/shard-1/finished",
    "encode": "prepared",
    "train": "results/runs/copies/depgcn-ex+sch/seed-1/finished",
    "evaluate": "trained",
    "tables": "results/tables",
    "figures": "results/figures",
}


def copied(text: str, copies: int) -> str:
    numbers = count(1)
    return "".join(
        re.sub(r'(?m)^\d+\t"', lambda _, word=word: f'{next(numbers)}\t"{word}, ', text)
        for word in OPENINGS[:copies]
    )


def write_project(folder: Path, files: dict[str, Path], copies: int) -> None:
    """It trains one epoch of one run."""
    init(folder)
    for split, file in files.items():
        (folder / f"{split}.txt").write_text(copied(file.read_text("latin-1"), copies), "utf-8")
    dataset = {"task": "relation", "format": "semeval", "metric": "semeval", "shards": 1}
    dataset |= {"source": {"folder": ".", "paths": "*.txt"}, "one_sentence": True}
    params = {
        "tracking": {"uri": None},
        "datasets": {"copies": dataset | {"splits": {split: f"{split}.txt" for split in files}}},
        "suites": {"quick": {"copies": {"runs": ["depgcn-ex+sch"], "settings": {"epochs": 1}}}},
    }
    (folder / "params.yaml").write_text(json.dumps(params))


def cost(folder: Path, target: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes, with the start of Snakemake and of the job."""
    process = subprocess.Popen(["snakemake", "--cores", "1", target], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{target} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def semeval_files() -> dict[str, Path]:
    suite, source = suite_of("semeval", "depgcn-ex+sch", {}), "datasets/semeval"
    receipt, params = suite.layout.receipt(source), suite.params
    download(receipt, suite.sources[source], params.mirrors, params.hosts, skip_missing=False)
    splits = params.datasets["semeval"].splits.items()
    return {split: next(receipt.with_suffix("").glob(pattern)) for split, [pattern] in splits}


def main() -> None:
    flags = ArgumentParser(description=__doc__)
    flags.add_argument("--times", type=int, choices=range(2, len(OPENINGS) + 1), default=10)
    times, files, costs = flags.parse_args().times, semeval_files(), []
    for copies in 1, times:
        with TemporaryDirectory() as folder:
            write_project(Path(folder), files, copies)
            costs.append({step: cost(Path(folder), target) for step, target in TARGETS.items()})
    print(f"| Step | CPU s | At {times} times | Ratio | MB | At {times} times | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for step, small in costs[0].items():
        pairs = zip(small, costs[1][step], strict=True)
        cells = (f"{one:,.1f} | {many:,.1f} | {many / one:.1f}" for one, many in pairs)
        print(f"| {step} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with plain_errors():
        main()
