"""The quantities of the SCH paper's Figs. 3 to 8, each with its interval from the jackknife.

Each raises `NotAvailable` if the runs do not give it.
"""

import math
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from treewise.analysis.arcs import chance_of_head
from treewise.analysis.jackknife import Scored, contrast
from treewise.analysis.record import RunAnalysis
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import NotAvailable, System, Tables, is_right
from treewise.config.selection import DEFAULT_VARIANT
from treewise.papers.subject import (
    BILSTM,
    INDUCED,
    INDUCED_SCH,
    NO_ARCS,
    PARSED,
    PARSED_SCH,
    Subject,
)
from treewise.training.record import read_decisions

MARGIN, DROP = "margin", "random-tree drop"
_MIN_GROUP = 20
_MIN_CLASSES, _MIN_RIGHT = 5, 10
_FEW_OUTCOMES = f"needs {_MIN_GROUP} right and {_MIN_GROUP} wrong"
_FEW_CLASSES = f"needs {_MIN_CLASSES} classes with {_MIN_RIGHT} right and unequal gains"
_UNBOUNDED, _UP_TO_ONE = (-math.inf, math.inf), (-1.0, 1.0)


def _scored(
    subject: Subject,
    statistic: Callable[[pd.DataFrame], float],
    tables: Tables,
    bounds: tuple[float, float] = _UNBOUNDED,
    lack: str = NO_ARCS,
) -> Scored:
    """`lack` is the cause to give if the statistic is not defined."""
    if any(table.empty for table in tables):
        raise NotAvailable(lack)
    groups = subject.study.groups(subject.dataset, subject.split)
    found = Scored.of_statistic(statistic, tables, groups, bounds)
    if np.isnan(found.scores).any():
        raise NotAvailable(lack)
    if len(found.groups) > 1 and np.isnan(found.changes).any():
        raise NotAvailable("it rests on too few groups of examples")
    return found


def _area(members: pd.Series, values: pd.Series) -> float:
    """AUC: the chance that a member has a higher value than another example."""
    return roc_auc_score(members, values) if members.nunique() == 2 else math.nan


def _rho(first: pd.Series, second: pd.Series) -> float:
    varies = min(first.nunique(), second.nunique()) > 1
    return first.corr(second, method="spearman") if varies else math.nan


def _outcomes(measured: pd.DataFrame, **judged: pd.DataFrame) -> pd.DataFrame:
    """The margins of one table, and where each of the others is right.

    An example whose gold label was never trained has no margin, and is left out.
    """
    right = {name: is_right(table) for name, table in judged.items()}
    table = measured.filter(["example", "fold", "margin"]).assign(**right).dropna(subset="margin")
    if any(min(table[name].sum(), (~table[name]).sum()) < _MIN_GROUP for name in right):
        raise NotAvailable(_FEW_OUTCOMES)
    return table


def margin_gap(subject: Subject) -> Estimate:
    """The median margin of right predictions less that of wrong ones."""

    def gap(table: pd.DataFrame) -> float:
        return table["margin"][table["right"]].median() - table["margin"][~table["right"]].median()

    tables = [_outcomes(t, right=t) for t in subject.system(PARSED_SCH).decisions(subject.split)]
    return contrast((1, _scored(subject, gap, tables)))


def separation_gain(subject: Subject) -> Estimate:
    """How much better SCH's margins part its own right from wrong than they do CE's, in AUC.

    A run's margins fit its own errors better than any other run's, whatever the loss. So each pair
    of runs is judged by the margins of another seed.
    """

    def gain(table: pd.DataFrame) -> float:
        return _area(table["sch"], table["margin"]) - _area(table["ce"], table["margin"])

    sch, plain = (subject.system(name).decisions(subject.split) for name in (PARSED_SCH, PARSED))
    if len(sch) < 2:
        raise NotAvailable(f"{_FEW_OUTCOMES}, and 2 seeds")
    runs = zip([*sch[1:], sch[0]], sch, plain, strict=False)
    tables = [_outcomes(other, sch=ours, ce=theirs) for other, ours, theirs in runs]
    return contrast((1, _scored(subject, gain, tables, _UP_TO_ONE)))


def class_f1(decisions: pd.DataFrame, predicted: str = "predicted") -> pd.Series:
    """Of each gold class, in percent."""
    gold, said = decisions["gold"], decisions[predicted]
    hits = (gold == said).groupby(gold).agg(["sum", "size"])
    return 200 * hits["sum"] / (hits["size"] + said.value_counts().reindex(hits.index).fillna(0))


def margin_gain_correlation(subject: Subject) -> Estimate:
    """Over classes, Spearman's correlation of the median margin with the F1 gain over BiLSTM."""
    sch, rival = (subject.system(name).decisions(subject.split) for name in (PARSED_SCH, BILSTM))
    tables = [a.assign(rival=b["predicted"]) for a, b in zip(sch, rival, strict=False)]
    hits = pd.concat([is_right(table).groupby(table["gold"]).sum() for table in tables], axis=1)
    classes = hits.index[hits.min(axis=1) >= _MIN_RIGHT]
    if len(classes) < _MIN_CLASSES:
        raise NotAvailable(_FEW_CLASSES)

    def rho(table: pd.DataFrame) -> float:
        medians = table[is_right(table)].groupby("gold")["margin"].median()
        gains = class_f1(table) - class_f1(table, "rival")
        return _rho(medians.reindex(classes), gains.reindex(classes))

    return contrast((1, _scored(subject, rho, tables, _UP_TO_ONE, _FEW_CLASSES)))


def measured(subject: Subject, column: str, *systems: System) -> list[pd.DataFrame]:
    """Of each system, [examples, seeds]. An example counts only if every run has a value for it."""
    runs = {
        (system.title, seed): analysis.examples.set_index("example")[column]
        for system in systems
        for seed, analysis in subject.analyses(system).items()
    }
    known = pd.concat(runs, axis=1).dropna()
    return [known[system.title] for system in systems]


def mean(subject: Subject, values: pd.DataFrame) -> Scored:
    """Of a frame like those of `measured`."""
    tables = [of_seed.rename("value").reset_index() for _, of_seed in values.items()]
    return _scored(subject, lambda table: table["value"].mean(), tables)


def path_share_gain(subject: Subject) -> Estimate:
    """How many more percent of its saliency SCH puts on the shortest path."""
    sch, plain = measured(subject, "path_share", *map(subject.system, (PARSED_SCH, PARSED)))
    return contrast((100, mean(subject, sch)), (-100, mean(subject, plain)))


def uas_ratio(subject: Subject) -> Estimate:
    """The ratio of mean UAS. A mean of the examples' ratios would exceed 1 by noise alone."""
    scores = measured(subject, "uas", *map(subject.system, (INDUCED_SCH, INDUCED)))
    sch, plain = (mean(subject, values) for values in scores)
    if not (below := plain.scores.mean()):
        raise NotAvailable("no head that CE induces is right")
    ratio = sch.scores.mean() / below
    return contrast((1 / below, sch), (-ratio / below, plain)).less(-ratio)  # the delta method


def uas_points(subject: Subject, with_plain: bool) -> list[pd.DataFrame]:
    """For each seed, the examples' `margin` and `uas` under SCH, and if asked `uas_ce`."""
    sch, tables = subject.system(INDUCED_SCH), []
    plain = subject.system(INDUCED) if with_plain else None
    for seed, analysis in subject.analyses(sch).items():
        margins = read_decisions(sch.folders[seed], subject.split, sch.averaging)
        tables.append(
            margins[["example", "margin"]].assign(seed=seed, uas=analysis.examples["uas"])
        )
    if plain:
        runs = zip(tables, subject.analyses(plain).values(), strict=False)
        tables = [table.assign(uas_ce=analysis.examples["uas"]) for table, analysis in runs]
    return [table.dropna() for table in tables]


def margin_uas_correlation(subject: Subject) -> Estimate:
    def rho(table: pd.DataFrame) -> float:
        return _rho(table["margin"], table["uas"].round(9))  # equal shares must tie

    return contrast((1, _scored(subject, rho, uas_points(subject, False), _UP_TO_ONE)))


def margin_uas_gain_correlation(subject: Subject) -> Estimate:
    def rho(table: pd.DataFrame) -> float:
        return _rho(table["margin"], (table["uas"] - table["uas_ce"]).round(9))

    return contrast((1, _scored(subject, rho, uas_points(subject, True), _UP_TO_ONE)))


def lead_over_chance(labels: Collection[str], subject: Subject) -> Estimate:
    """Of the words with these labels, how many more percent get their head than by chance."""
    leads = {}
    for seed, analysis in subject.analyses(subject.system(INDUCED_SCH)).items():
        words = analysis.words
        lead = (words["model_head"] == words["head"]) - chance_of_head(words)
        chosen = words["label"].map(lambda label: label.partition(":")[0]).isin(labels)
        leads[seed] = lead[chosen].groupby(words["example"]).mean()
    return contrast((100, mean(subject, pd.concat(leads, axis=1).dropna())))


class Separation(NamedTuple):
    measure: str
    system: System
    auc: Estimate
    values: dict[str, pd.Series]  # of all seeds, by the corpus's part


def separations(subject: Subject) -> Iterator[Separation]:
    """On a synthetic corpus: how well each measure tells the examples that need the tree."""

    def area(table: pd.DataFrame) -> float:
        return _area(table["part"] == "attachment", table["value"])

    for system in subject.systems:
        if system.variant != DEFAULT_VARIANT or system.is_control:
            continue
        analyses = RunAnalysis.load_all(system.analyses, subject.split).values()
        for measure, column, runs in [
            (MARGIN, "margin", system.decisions(subject.split)),
            (DROP, "random_tree_drop", [analysis.examples for analysis in analyses]),
        ]:
            tables = [run.assign(value=run[column]).dropna(subset="value") for run in runs]
            if tables and all(table["part"].nunique() == 2 for table in tables):
                auc = contrast((1, _scored(subject, area, tables, (0.0, 1.0))))
                values = dict(list(pd.concat(tables).groupby("part")["value"]))
                yield Separation(measure, system, auc, values)
