"""The claims table: replication on the papers' data, transfer to other data, what was not run."""

from collections.abc import Iterator
from dataclasses import replace

from treewise.analysis.comparisons import Study
from treewise.analysis.significance import ALPHA, MIN_SEEDS
from treewise.common.tasks import TASKS
from treewise.config.data import Dataset
from treewise.config.selection import DEFAULT_VARIANT
from treewise.papers.claims.catalogue import CLAIMS, Claim
from treewise.papers.claims.judging import Judgement, judge
from treewise.papers.quoted import HTNN_PAPER, NEEDS, QUOTED, SCH_PAPER, Quoted, quoted_for
from treewise.papers.subject import Subject
from treewise.reporting.labels import data_kind, dataset_title, gap_note
from treewise.reporting.table import Number, Row, Table, distinct

_REPLICATES, _TRANSFERS = "Replicates?", "Transfers?"
_NOTES = (
    f"The claims are those of {SCH_PAPER} and {HTNN_PAPER}, in our words. Figures are differences "
    "in points of the dataset's metric unless the claim says otherwise; on NEL, SRC and COREF "
    "the metric is F1-const. Quoted is computed from the paper's tables. Ours has a 95% interval.",
    f"Supported and contradicted need {MIN_SEEDS} seeds and a p below {ALPHA}. Each claim is "
    "declared beforehand and is a family of its own, so its corrected p is its plain p. A claim "
    "against several rivals needs all of them run and beaten; its row shows the one that decides.",
    "Replicates? asks about the paper's own data, at the settings in the settings table. "
    "Transfers? asks about other data, on which the quoted figure was not obtained.",
    "Synthetic data is never used here. A cut-down run shows its figure and gives no verdict.",
    "The margin is taken at the gold label, so it favours right predictions by its definition. "
    "It also fits its own run best, so SCH and CE are compared on the margins of another seed. "
    "Whether it shows which examples need the tree is tested on the control corpora, in the "
    "figure fair-margin.",
    "The quoted UAS ratio is a mean of each example's ratio, which noise alone lifts above 1. Ours "
    "is the ratio of the means.",
)


def claims_table(study: Study) -> Table:
    rows = [row for claim in CLAIMS for row in _replications(study, claim)]
    rows += [row for claim in CLAIMS for row in _transfers(study, claim)]
    rows.sort(key=lambda row: not row["Ours"])
    notes = [*_NOTES, *distinct(note for quoted in QUOTED for note in quoted.notes)]
    return Table("claims", "Claims", rows, [*notes, *map(gap_note, study.selection.gaps)])


def _references(claim: Claim) -> list[Quoted]:
    return [quoted for quoted in QUOTED if quoted.dataset in claim.datasets]


def _replications(study: Study, claim: Claim) -> Iterator[Row]:
    selection = study.selection
    for reference in _references(claim):
        name = reference.dataset
        data = selection.datasets[name].settings if name in study.datasets else None
        is_theirs = data is not None and data.paper and not data.synthetic
        splits = study.systems_of(name)[0].test_splits if is_theirs else []
        if tests := [split for split in splits if quoted_for(name, split) is reference]:
            yield from _tested(_REPLICATES, claim, reference, Subject(study, name, tests[0]))
        else:
            reason = "no runs on this data"
            if any(gap.dataset == name for gap in selection.gaps):
                reason = "data not available"
            elif name in NEEDS:
                reason += f", which needs {NEEDS[name]}"
            yield _row(_REPLICATES, claim, reference, "", Judgement("not run", reason))


def _transfers(study: Study, claim: Claim) -> Iterator[Row]:
    for name in study.datasets:
        settings = study.selection.datasets[name].settings
        if settings.synthetic or not claim.transfers:
            continue
        if reference := _transfer_reference(claim, name, settings):
            for split in study.systems_of(name)[0].test_splits:
                yield from _tested(_TRANSFERS, claim, reference, Subject(study, name, split))


def _transfer_reference(claim: Claim, name: str, settings: Dataset) -> Quoted | None:
    """The paper's test set from which the claim would carry over to this dataset, if any."""
    of_task = [quoted for quoted in QUOTED if quoted.task == settings.task]
    claimed = [quoted for quoted in of_task if quoted.dataset in claim.datasets]
    original = settings.stands_in_for.lower()
    if settings.paper and name in claim.datasets:
        return None
    if TASKS[settings.task].labels_spans and settings.metric != "span-f1":
        return None  # the poster's claims are about F1-const
    if named := [q for q in of_task if original in (q.dataset, q.title.lower())]:
        return named[0] if named[0] in claimed else None
    # Other data is asked what the paper claims of the whole task, or analyses on TACRED alone.
    general = claimed == of_task or claim.datasets == ("tacred",)
    return claimed[0] if claimed and general else None


def _tested(question: str, claim: Claim, reference: Quoted, subject: Subject) -> Iterator[Row]:
    """A row for each variant that has the claim's models, or else one that says what is lacking."""
    selection, systems = subject.study.selection, subject.systems
    data = selection.datasets[subject.dataset]
    judgements = {
        variant: judge(claim, replace(subject, variant=variant), reference)
        for variant in (DEFAULT_VARIANT, *data.claimed_variants)
    }
    shown = [variant for variant, found in judgements.items() if found.finding]
    if question == _TRANSFERS and all(system.variant not in judgements for system in systems):
        return  # only other variants saw these folds, or this cut of the data
    for variant in shown or [DEFAULT_VARIANT]:
        judgement = judgements[variant]
        if judgement.finding and data_kind(data) == "cut-down":
            judgement = replace(judgement, verdict="not run", reason="only cut down", p=None)
        title = dataset_title(selection, subject.dataset, subject.split)
        if variant != DEFAULT_VARIANT:
            title += f", variant {variant}"
        yield _row(question, claim, reference, title, judgement)


def _row(question: str, claim: Claim, reference: Quoted, data: str, judgement: Judgement) -> Row:
    quoted, finding, p = claim.measure.quoted(reference), judgement.finding, judgement.p
    ours = finding.estimate if finding else None
    return {
        "Question": question,
        "Claim": claim.text,
        "Paper's data": reference.title,
        "Quoted": None if quoted is None else Number(quoted, "+.2f"),
        "Tested on": data,
        "Ours": Number.of(ours, "+.2f"),
        "Seeds": ours.seeds if ours else None,
        "Corrected p": None if p is None else Number(p, ".2g"),
        "Verdict": judgement.verdict,
        "Remark": "; ".join(distinct([finding.about if finding else "", judgement.reason])),
    }
