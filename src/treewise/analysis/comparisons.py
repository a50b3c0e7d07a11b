"""Which systems are compared, and what the bootstrap says of each pair."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from treewise import metrics
from treewise.analysis.answers import Answer, outcome
from treewise.analysis.evidence import Evidence, Side
from treewise.analysis.significance import Estimate, holm
from treewise.analysis.systems import System, chosen_systems, find, treatment_of
from treewise.components.kinds import Encoder
from treewise.components.registry import named
from treewise.config.selection import DEFAULT_VARIANT, Selection

Kind = Literal["sch-ce", "sch-joint", "structure", "random-trees", "htnn", "averaging"]
KINDS: dict[Kind, str] = {
    "sch-ce": "SCH against CE",
    "sch-joint": "SCH against joint",
    "structure": "structure against none",
    "random-trees": "parsed against random trees",
    "htnn": "HTNN against a baseline",
    "averaging": "averaging against the best checkpoint",
}
Pair = tuple[Kind, Side, Side]  # the treatment, then the control


@dataclass(frozen=True)
class Comparison:
    kind: Kind
    dataset: str
    split: str
    treatment: Side
    control: Side
    treatment_score: float  # the mean over seeds, in percent
    control_score: float
    gain: Estimate  # treatment minus control, in points
    p_corrected: float
    family: int  # the number of comparisons for which p is corrected

    @property
    def metric(self) -> str:
        return metrics.headline(self.treatment.system.metric)

    @property
    def titles(self) -> tuple[str, str]:
        if self.kind == "averaging":
            return f"{self.treatment.system.title}, {self.treatment.averaging}", "best checkpoint"
        return self.treatment.system.title, self.control.system.title


class Study:
    """A selection's systems and their comparisons; the bootstrap runs on first use."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.systems = chosen_systems(selection)

    def systems_of(self, dataset: str) -> list[System]:
        return [system for system in self.systems if system.dataset == dataset]

    def score(self, system: System, split: str) -> Estimate:
        """The headline score; with folds, of the pooled out-of-fold decisions."""
        return Evidence([system], split).contrast((1, Side.headline(system)))

    def gain(
        self,
        treatment: System,
        control: System,
        split: str,
        examples: Collection[str] | None = None,
    ) -> Estimate:
        """Treatment less control, in points; on the examples with these ids, if any are given."""
        evidence = Evidence([treatment, control], split, examples)
        return evidence.contrast((1, Side.headline(treatment)), (-1, Side.headline(control)))

    @cached_property
    def answers(self) -> list[Answer]:
        found = []
        for name, data in self.selection.datasets.items():
            systems = self.systems_of(name)
            floors = [s for s in systems if not issubclass(s.kind, Encoder)]
            own: list[Answer] = []
            for system in systems:
                arms = {s.trees: s for s in systems if treatment_of(s, systems) is system}
                if system.test_splits and {"none", "local"} <= arms.keys():
                    split, both = system.test_splits[0], (arms["none"], arms["local"])
                    gains = [self.gain(system, arm, split) for arm in both]
                    how = not own, gains[0].seeds, data.margin, *gains, outcome(*gains, data.margin)
                    own.append(Answer(name, split, system, *both, floors, *how, 2.8 * gains[0].error))
            if systems and not own:
                first, split = systems[0], [*systems[0].test_splits, "dev"][0]
                seeds = len(first.records)
                own = [Answer(name, split, first, None, None, floors, True, seeds, data.margin)]
            found += own
        return found

    @cached_property
    def evidence(self) -> dict[str, list[Evidence]]:
        """By dataset, one for each test split."""
        return {
            dataset: [Evidence(systems, split) for split in systems[0].test_splits]
            for dataset in self.selection.datasets
            if (systems := self.systems_of(dataset))
        }

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """A dataset has two families for correction, so that averaging costs syntax no power."""
        found: list[Comparison] = []
        for dataset in self.evidence:
            systems = self.systems_of(dataset)
            models = [pair for system in systems for pair in self._model_pairs(system)]
            models.sort(key=lambda pair: list(KINDS).index(pair[0]))
            found += self._compare(dataset, models)
            found += self._compare(dataset, [*_averaging_pairs(systems)])
        return found

    def corrected(self, dataset: str, p_value: float) -> float:
        """A further test's p-value, corrected as one more comparison of the dataset's models."""
        tests = {
            (found.split, found.treatment, found.control): found.gain.p_value()
            for found in self.comparisons
            if found.dataset == dataset and found.kind != "averaging"
        }
        family = list(tests.values())
        if p_value not in family:  # else it is one of them, and must read the same
            family.append(p_value)
        return holm(family)[family.index(p_value)]

    def _compare(self, dataset: str, pairs: list[Pair]) -> Iterator[Comparison]:
        # A pair that answers two questions is listed under both, and tested once.
        gains = {
            (evidence, treatment, control): evidence.contrast((1, treatment), (-1, control))
            for evidence in self.evidence[dataset]
            for _, treatment, control in pairs
        }
        corrected = dict(zip(gains, holm([gain.p_value() for gain in gains.values()]), strict=True))
        for evidence in self.evidence[dataset]:
            for kind, treatment, control in pairs:
                test = evidence, treatment, control
                yield Comparison(
                    kind=kind,
                    dataset=dataset,
                    split=evidence.split,
                    treatment=treatment,
                    control=control,
                    treatment_score=evidence.mean(treatment),
                    control_score=evidence.mean(control),
                    gain=gains[test],
                    p_corrected=corrected[test],
                    family=len(gains),
                )

    def _model_pairs(self, system: System) -> Iterator[Pair]:
        for kind, treatment, control in self._rivalries(system):
            if treatment and control and treatment is not control:
                yield kind, Side.headline(treatment), Side.headline(control)

    def _rivalries(self, system: System) -> Iterator[tuple[Kind, System | None, System | None]]:
        def other(model: str, loss: str, variant: str = system.variant) -> System | None:
            return find(self.systems, system.dataset, model, loss, variant)

        if system.is_control:
            yield "random-trees", treatment_of(system, self.systems), system
            return
        if system.loss == "sch":
            yield "sch-ce", system, other(system.model, "ce")
            yield "sch-joint", system, other(system.model, "joint")
        for name, model in named(Encoder).items():
            if system.kind.structure != "none" == model.structure:
                yield "structure", system, other(name, "ce")
            if system.model == "htnn":
                yield "htnn", system, other(name, system.loss)


def _averaging_pairs(systems: list[System]) -> Iterator[Pair]:
    for system in systems:
        for averaging in system.record.scores:
            if system.variant == DEFAULT_VARIANT and averaging != "best" and system.record.curve:
                yield "averaging", Side(system, averaging), Side(system, "best")
