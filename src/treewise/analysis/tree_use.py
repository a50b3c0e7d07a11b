"""What the analysed runs say of saliency and induced trees. (The SCH paper's Figs. 6 to 8.)

Each function gives None if a system was not analysed on the split, or no example has a value.
"""

from collections.abc import Collection
from functools import partial

import numpy as np

from treewise.analysis import means, ranks
from treewise.analysis.arcs import chance_of_head
from treewise.analysis.record import RunAnalysis, measures
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import System
from treewise.corpus.metrics import Floats
from treewise.training.record import read_decisions


def path_share_gain(split: str, sch: System, plain: System) -> Estimate | None:
    """How many more percent of its saliency `sch` puts on the shortest path."""
    shares = _of_systems(split, "path_share", sch, plain)
    return means.difference(100 * shares[0], 100 * shares[1]) if shares else None


def uas_ratio(split: str, sch: System, plain: System) -> Estimate | None:
    """The ratio of mean UAS. A mean of the examples' ratios would exceed 1 by noise alone."""
    scores = _of_systems(split, "uas", sch, plain)
    return means.ratio(*scores) if scores else None


def margin_uas_correlation(split: str, sch: System, plain: System | None = None) -> Estimate | None:
    """Spearman's correlation of the margin with the UAS, or with its gain over `plain`."""
    scores = _of_systems(split, "uas", sch, *filter(None, [plain]))
    if not scores:
        return None
    seeds = min(map(len, scores))
    uas = scores[0][:seeds] - (scores[1][:seeds] if plain else 0)
    folders = [sch.folders[seed] for seed in sorted(sch.analyses)][:seeds]
    margins = np.array([read_decisions(at, split, sch.averaging)["margin"] for at in folders])
    known = ~np.isnan(uas + margins).any(axis=0)
    runs = zip(margins[:, known], uas[:, known].round(9), strict=True)  # equal gains must tie
    return ranks.bootstrap([partial(ranks.correlations, *run) for run in runs], int(known.sum()))


def lead_over_chance(labels: Collection[str], split: str, system: System) -> Estimate | None:
    """Of the words with these labels, how many more percent get their head than by chance."""
    leads = []
    for run in RunAnalysis.load_all(system.analyses, split).values():
        words = run.words
        lead = (words["model_head"] == words["head"]) - chance_of_head(words)
        chosen = words["label"].map(lambda label: label.partition(":")[0]).isin(labels)
        leads.append(lead[chosen].groupby(words["example"]).mean())
    return means.mean(100 * np.array(leads, dtype=float)) if leads else None


def _of_systems(split: str, column: str, *systems: System) -> list[Floats]:
    found = [RunAnalysis.load_all(system.analyses, split).values() for system in systems]
    return [measures(analyses, column) for analyses in found] if all(found) else []
