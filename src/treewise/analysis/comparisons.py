"""Which systems are compared, and what the test says of each pair."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from treewise.analysis.answers import Answer, answers_of
from treewise.analysis.evidence import Evidence, Side
from treewise.analysis.significance import Estimate, holm
from treewise.analysis.systems import System, chosen_systems, find, treatment_of
from treewise.components.kinds import Encoder
from treewise.components.registry import named
from treewise.config.selection import DEFAULT_VARIANT, Selection
from treewise.corpus import metrics
from treewise.corpus.groups import held_out_groups

KINDS = {
    "none-trees": "parsed trees against the flat twin",
    "local-trees": "parsed against local trees",
    "sch-ce": "SCH against CE",
    "sch-joint": "SCH against joint",
    "structure": "structure against none",
    "random-trees": "parsed against random trees",
    "chain-trees": "parsed trees against chains",
    "balanced-trees": "parsed against balanced trees",
    "corrupted-trees": "parsed against corrupted trees",
    "other-trees": "parsed against other trees",
    "tags": "tags against none",
    "floor": "the treatment against a floor",
    "htnn": "HTNN against a baseline",
    "averaging": "averaging against the best checkpoint",
}
Pair = tuple[str, Side, Side]  # one of KINDS, the treatment, then the control


@dataclass(frozen=True)
class Comparison:
    kind: str
    dataset: str
    split: str
    treatment: Side
    control: Side
    treatment_score: float  # the mean over seeds, in percent
    control_score: float
    gain: Estimate  # treatment minus control, in points
    p_corrected: float
    family: int  # the number of comparisons for which p is corrected
    declared: bool  # it decides an answer, and is tested on its own; all others are exploratory

    @property
    def metric(self) -> str:
        return metrics.headline(self.treatment.system.metric)

    @property
    def titles(self) -> tuple[str, str]:
        if self.kind == "averaging":
            return f"{self.treatment.system.title}, {self.treatment.averaging}", "best checkpoint"
        return self.treatment.system.title, self.control.system.title


class Study:
    """A selection's systems, answers and comparisons. Each is worked out on first use."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.systems = chosen_systems(selection)
        self._evidence: dict[tuple[str, str], Evidence] = {}

    def systems_of(self, dataset: str) -> list[System]:
        return [system for system in self.systems if system.dataset == dataset]

    def score(self, system: System, split: str) -> Estimate:
        """The headline score; with folds, of the pooled out-of-fold decisions."""
        found = self._on(system.dataset, split).contrast((1, Side.headline(system)))
        return replace(found, least=metrics.lowest(system.metric))

    def gain(
        self,
        treatment: System,
        control: System,
        split: str,
        examples: Collection[str] | None = None,
    ) -> Estimate:
        """Treatment less control, in points; on the examples with these ids, if any are given."""
        evidence = self._on(treatment.dataset, split)
        if examples is not None:
            evidence = Evidence(split, evidence.group_of, examples)
        return evidence.contrast((1, Side.headline(treatment)), (-1, Side.headline(control)))

    def _on(self, dataset: str, split: str) -> Evidence:
        if (dataset, split) not in self._evidence:
            data = self.selection.datasets[dataset]
            groups = held_out_groups(Path(data.examples), data.settings.format, split, data.folds)
            self._evidence[dataset, split] = Evidence(split, groups)
        return self._evidence[dataset, split]

    @cached_property
    def evidence(self) -> dict[str, list[Evidence]]:
        """By dataset, one for each test split."""
        return {
            dataset: [self._on(dataset, split) for split in systems[0].test_splits]
            for dataset in self.selection.datasets
            if (systems := self.systems_of(dataset))
        }

    @cached_property
    def answers(self) -> list[Answer]:
        """Each dataset that has runs has at least one, and one that is primary."""
        datasets = self.selection.datasets
        found = [
            answer
            for key, data in datasets.items()
            if (systems := self.systems_of(key))
            for answer in answers_of(data, systems, self.gain)
        ]

        def rank(answer: Answer) -> tuple[bool, bool]:
            variant = answer.treatment.variant
            return variant != datasets[answer.dataset].treatment_variant, variant != DEFAULT_VARIANT

        # Variants with another `limit` or other `folds` have a key of their own.
        leaders: dict[str, Answer] = {}
        for answer in sorted(found, key=rank):
            if answer.primary:
                leaders.setdefault(datasets[answer.dataset].name, answer)
        return [replace(a, primary=a is leaders[datasets[a.dataset].name]) for a in found]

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

    def _compare(self, dataset: str, pairs: list[Pair]) -> Iterator[Comparison]:
        # A pair that answers two questions is listed under both, and tested once.
        gains = {
            (evidence.split, treatment, control): evidence.contrast((1, treatment), (-1, control))
            for evidence in self.evidence[dataset]
            for _, treatment, control in pairs
        }
        declared = {
            (answer.split, Side.headline(answer.treatment), Side.headline(arm))
            for answer in self.answers
            if answer.against_flat
            for arm in answer.arms[1:]
        }
        family = {test: gain.p_value() for test, gain in gains.items() if test not in declared}
        corrected = dict(zip(family, holm([*family.values()]), strict=True))
        for evidence in self.evidence[dataset]:
            for kind, treatment, control in pairs:
                test = evidence.split, treatment, control
                yield Comparison(
                    kind=kind,
                    dataset=dataset,
                    split=evidence.split,
                    treatment=treatment,
                    control=control,
                    treatment_score=evidence.mean(treatment),
                    control_score=evidence.mean(control),
                    gain=gains[test],
                    p_corrected=corrected.get(test, gains[test].p_value()),
                    family=1 if test in declared else len(family),
                    declared=test in declared,
                )

    def _model_pairs(self, system: System) -> Iterator[Pair]:
        for kind, treatment, control in self._rivalries(system):
            if treatment and control and treatment is not control:
                yield kind, Side.headline(treatment), Side.headline(control)

    def _rivalries(self, system: System) -> Iterator[tuple[str, System | None, System | None]]:
        def other(model: str, loss: str, variant: str = system.variant) -> System | None:
            return find(self.systems, system.dataset, model, loss, variant)

        for answer in self.answers:
            if answer.treatment is system and not system.is_floor:
                yield "tags", answer.flat, answer.untagged
                yield from (("floor", system, floor) for floor in answer.floors)
        if system.is_control:
            kind = "corrupted-trees" if system.corruption else f"{system.trees}-trees"
            treatment = treatment_of(system, self.systems)
            yield kind if kind in KINDS else "other-trees", treatment, system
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
