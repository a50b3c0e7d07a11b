"""Names the artifacts that a suite needs, and the job that makes each.

    source -> examples -> parsed -> features (of one fold and size) -> run -> analysis

A path ends in the artifact's identity, which follows from the content of the sources. So
`downloads` is known at once, `transformers` once they are done, and `resolve` gives the rest.
"""

from treewise.config.arms import Wanted
from treewise.config.selection import DEFAULT_VARIANT, Gap, SelectedDataset, SelectedRun, Selection
from treewise.pipeline.jobs import make
from treewise.pipeline.plan.runs import RunPlan
from treewise.pipeline.plan.sources import SCRATCH

__all__ = ["SCRATCH", "Plan"]


class Plan(RunPlan):
    def resolve(self) -> Selection:
        """Plan every job of the datasets that could be had."""
        gaps: dict[str, Gap] = {}
        datasets: dict[str, SelectedDataset] = {}
        runs = []
        for one in self.wanted:
            if lack := self._lacking(self._downloads(one)) or self._lacking(self._from_hub(one)):
                gap = Gap(dataset=one.dataset, cause=lack.cause, remedy=lack.remedy)
                gaps.setdefault(one.dataset, gap)
                continue
            seen = self._selected_dataset(one)
            key = one.dataset if datasets.get(one.dataset, seen) == seen else seen.long_name
            datasets[key] = seen
            runs.append(self._selected_run(one, key, seen))
        suite = self.params.suite
        return Selection(suite=suite, datasets=datasets, runs=runs, gaps=[*gaps.values()])

    def carry_out(self, analyse: bool = False) -> Selection:
        """Without Snakemake, one job after another."""
        self.fetch()
        selection = self.resolve()
        for run in selection.runs:
            for output in (f"{run.folder}/finished", *run.analyses * analyse):
                make(output, self.jobs)
        return selection

    def parses_of_analyses(self, selection: Selection) -> dict[str, str]:
        """For each analysis of a relation run, the folder that has the parses of its examples."""
        return {
            run.analysis: self.jobs[self.jobs[f"{run.folder}/finished"].needs[0]].folder
            for run in selection.runs
            if run.analysis and selection.datasets[run.dataset].settings.task == "relation"
        }

    def _selected_dataset(self, one: Wanted) -> SelectedDataset:
        experiment = self.params.suites[self.params.suite][one.dataset]
        variant, treatment = next(iter(experiment.treatments.items()), (DEFAULT_VARIANT, None))
        return SelectedDataset(
            name=one.dataset,
            settings=self._dataset(one),
            examples=self._examples(one).folder,
            limit=one.run.inputs.limit,
            folds=one.run.inputs.folds,
            treatment=treatment,
            treatment_variant=variant,
            margin=experiment.margin,
            claimed_variants=[name for name, own in experiment.variants.items() if own.claims],
        )

    def _selected_run(self, one: Wanted, key: str, data: SelectedDataset) -> SelectedRun:
        examples = self._examples(one)
        train = self._train(one, examples)
        analysis = self._analysis(one, train)
        is_treatment = data.is_treatment(one.run.model, one.run.loss, one.variant)
        return SelectedRun(
            **one.run.model_dump(include={"model", "loss", "seed", "fold"}),
            dataset=key,
            variant=one.variant,
            searched=one.searched,
            averaging=one.averaging,
            folder=train.folder,
            analysis=analysis.folder if analysis else None,
            swapped=self._swapped(one, examples, train).folder if is_treatment else None,
            parses=self._features(one, examples).folder if is_treatment else None,
        )
