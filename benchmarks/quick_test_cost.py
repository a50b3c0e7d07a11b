"""The CPU time and peak memory of the quick test on parsed examples, which are repeated if need be.

python benchmarks/quick_test_cost.py FOLDER CORPUS EXAMPLES [--exact]
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
from quick_test_corpora import load_pool

from treewise.kernel import fitting, quick_test


def main(folder: str, corpus: str, count: str, *flags: str) -> None:
    pool = load_pool(corpus, Path(folder))
    rows = np.resize(np.random.default_rng(0).permutation(len(pool.examples)), int(count))
    if "--exact" in flags:
        fitting.MOST_EXACT = sys.maxsize
    examples, start = [pool.examples[row] for row in rows], time.process_time()
    found = quick_test(pool.task, pool.metric, examples, pool.groups[rows], pool.vectors)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{corpus}, {found.decisions:,} decisions: {seconds:.1f} CPU s, {peak / 2**20:.2f} GB")
    print(found.finding.parser.bits, found.finding.parser.points)
    print({name: round(arm.score, 1) for name, arm in found.finding.arms.items()})
    print({size: round(contrast.points.gain, 1) for size, contrast in found.study.curve.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
