"""The CPU time and peak memory of a cold `treewise ask`, beside a script that only parses.

    python benchmarks/ask_cost.py FOLDER [SENTENCES] [ROUNDS]

It writes SemEval's first sentences to a CSV file in FOLDER. Past 8,000 they include the test set's.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from treewise.config.data import Hosts
from treewise.config.loading import load_params
from treewise.corpus.sources import fetch
from treewise.parsing import spacy_pipeline_folder

PARSE = """
import csv, re, sys, spacy
rows = csv.DictReader(open(sys.argv[2], encoding="utf-8"))
for doc in spacy.load(sys.argv[1]).pipe(re.sub("</?e[12]>", "", row["text"]) for row in rows):
    pass
"""


def write_sentences(folder: Path, count: int) -> Path:
    [source] = load_params(Path()).datasets["semeval"].source
    root = fetch([source], folder / "semeval", [], Hosts()).root
    content = "".join((root / path).read_text(encoding="utf-8") for path in source.paths)
    rows = re.findall(r'^\d+\t"(.*)"\n(\S+)', content, re.MULTILINE)[:count]
    file = folder / f"semeval-{count}.csv"
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(file, index=False)
    return file


def measured(title: str, *arguments: object) -> float:
    """CPU seconds, user and system, of Python and its children on one thread."""
    threads = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    process = subprocess.Popen([sys.executable, *map(str, arguments)], env=os.environ | threads)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{title} failed")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{title}: {seconds:.1f} CPU seconds, {usage.ru_maxrss / 2**20:.2f} GB", flush=True)
    return seconds


def main(folder: Path, count: int = 1000, rounds: int = 3) -> None:
    file, study = write_sentences(folder, count), folder / "study"
    pipeline = spacy_pipeline_folder("en_core_web_lg")
    for _ in range(rounds):
        shutil.rmtree(study, ignore_errors=True)
        plain = measured("parsing alone", "-c", PARSE, pipeline, file)
        flags = "--task", "relation", "--train", file, "--out", study
        asked = measured("treewise ask", "-m", "treewise", "ask", *flags)
        print(f"ratio: {asked / plain:.2f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
