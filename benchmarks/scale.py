"""Each stage's CPU time and peak memory on SemEval, and on up to ten times as much.

    ./run python benchmarks/scale.py [--times 10]

Run it in the project's folder, on Linux. The larger corpus is synthetic: copies, each with
its own opening word, so that no text repeats. docs/performance.md gives the figures.
"""

import os
import pickle
import re
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import chdir
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from treewise.common.messages import plain_errors
from treewise.config.loading import load_params
from treewise.config.params import Params
from treewise.pipeline.jobs import Job
from treewise.pipeline.plan import Plan
from treewise.pipeline.receipts import Receipt

OPENINGS = ("Also", "Now", "Then", "Still", "Yet", "Here", "Thus", "Again", "Next", "Later")
CONFIG = {"suite": "open", "only": "semeval", "missing": "fail", "tracking": {"uri": None}}


def copied(text: str, copies: int) -> str:
    numbers = count(1)
    return "".join(
        re.sub(r'(?m)^\d+\t"', lambda _, word=word: f'{next(numbers)}\t"{word}, ', text)
        for word in OPENINGS[:copies]
    )


def scaled(params: Params, source: Path, copies: int) -> Params:
    """Writes the corpus into the working folder. The settings train one epoch of one run on it."""
    content = params.model_dump(exclude_unset=True)
    dataset = content["datasets"]["semeval"]
    for split, (pattern,) in dataset["splits"].items():
        (file,) = source.glob(pattern)
        Path(f"{split}.txt").write_text(copied(file.read_text("latin-1"), copies), "utf-8")
    splits = {split: f"{split}.txt" for split in dataset["splits"]}
    dataset |= {"source": {"folder": ".", "paths": "*.txt"}, "splits": splits}
    dataset |= {"counts": {}, "shards": 1}
    content["suites"]["open"]["semeval"] |= {"runs": ["depgcn-ex+sch"], "variants": {}}
    return Params(**content | {"overrides": {"seeds": [1], "epochs": 1, "bfloat16": False}})


def jobs(plan: Plan) -> Iterator[Job]:
    yield from plan.downloads
    selection = plan.resolve()
    yield from (job for job in plan.jobs.values() if job not in plan.downloads)
    for name in ("tables", "figures"):
        yield Job(
            f"reporting.{name}", name, name, {}, {"selection": selection, "tracking_uri": None}
        )


def cost(job: Job) -> tuple[float, float]:
    """CPU seconds and peak megabytes of the job's own process, start-up included."""
    Path("job").write_bytes(pickle.dumps(job))
    command = [sys.executable, "-c", "import pickle; pickle.load(open('job', 'rb')).run()"]
    process = subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{job.label} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    flags = ArgumentParser(description=__doc__)
    flags.add_argument("--times", type=int, choices=range(2, len(OPENINGS) + 1), default=10)
    times = flags.parse_args().times
    params = load_params(Path("params.yaml"), CONFIG)
    (download,) = Plan(params).downloads
    download.run()
    source = Path(Receipt.load(Path(download.output)).root).resolve()
    costs = []
    for copies in 1, times:
        with TemporaryDirectory() as folder, chdir(folder):
            plan = Plan(scaled(params, source, copies))
            costs.append({job.rule: cost(job) for job in jobs(plan)})
    print(f"| Stage | CPU s | At {times} times | Ratio | MB | At {times} times | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for stage, small in costs[0].items():
        pairs = zip(small, costs[1][stage], strict=True)
        cells = (f"{one:,.1f} | {many:,.1f} | {many / one:.1f}" for one, many in pairs)
        print(f"| {stage} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with plain_errors():
        main()
