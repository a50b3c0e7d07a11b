"""The third part of a plan: each run, and what is computed from it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from treewise.common.tasks import TASKS
from treewise.components.versions import Code
from treewise.config.arms import Wanted
from treewise.config.features import FeatureSettings
from treewise.config.identity import identity
from treewise.config.run import Run
from treewise.config.selection import DEFAULT_VARIANT, LOCAL_CONTROL
from treewise.pipeline.jobs import Job, output_of
from treewise.pipeline.plan.data import DataPlan

# These are names; what they stand for is covered by a run's inputs.
_NAMES = ("parser", "vectors", "transformer")


class RunPlan(DataPlan):
    def _train(self, one: Wanted, examples: Job) -> Job:
        run, features, states = one.run, self._features(one, examples), self._states(one, examples)
        read = [job.output for job in (features, states) if job]
        if (transformer := self._transformer(one)) and not states:  # it is fine-tuned
            read.append(transformer.sha256)
        own = self._folder(one, read, (*_NAMES, "transformer_revision"))
        folder = next(filter(self._is_known, (own, *self._former_folders(one, examples))), own)
        label = f"{one.dataset} {run.name} seed {run.seed}" + f" fold {run.fold}" * bool(run.fold)
        label += f" {one.variant}" * (one.variant != DEFAULT_VARIANT)
        jobs = {"features": features, "examples": examples, "states": states}
        given: dict[str, Any] = {
            "wanted": one,
            "dataset": self._dataset(one),
            "parser": self._parser(one),
            "transformer": transformer,
            "device": self.params.device,
            "tracking_uri": self.params.tracking.uri,
        }
        inputs = {name: output_of(job) for name, job in jobs.items()}
        return self._add(Job("training.train", label, f"{folder}/finished", inputs, given))

    def _folder(self, one: Wanted, inputs: list[str], left_out: tuple[str, ...]) -> str:
        run = one.run
        settings = {key: value for key, value in run.changed().items() if key not in left_out}
        if "delta" in settings:  # as release 1 hashed it
            settings["delta"] = [settings["delta"]]
        key = identity(
            "train",
            map(Code.of, run.components),
            inputs=[path.removeprefix(self.results) for path in inputs],
            run=[run.model, run.loss, run.seed, settings],
            metric=self._dataset(one).metric,
        )
        return f"{self.results}/runs/{one.dataset}/{run.model}-{run.loss}-seed{run.seed}-{key}"

    def _former_folders(self, one: Wanted, examples: Job) -> Iterator[str]:
        """Where release 1 may have put this run. It knew a transformer only by its name."""
        run = one.run
        if not run.is_neural or any(self._receipt(job.output).moved for job in self._from_hub(one)):
            return
        features = FeatureSettings.of(run).model_copy(update={"reads": "symbols"})
        for parsed in self._former_parses(one, examples):
            inputs = [self._features_path(one, parsed, features)]
            if name := run.settings.get("transformer"):
                key = identity(
                    "states",
                    parsed=parsed,
                    units=run.inputs.units,
                    transformer=self._content(name),
                    revision=run.settings["transformer_revision"],
                    **run.training.model_dump(include={"bfloat16"}, exclude_defaults=True),
                )
                inputs.append(f"{self._path('states', one.dataset, key)}.json")
            yield self._folder(one, inputs, _NAMES)

    def _is_known(self, run: str) -> bool:
        """Whether it was begun here, or is among the published runs."""
        published = Path(self.results, "reference", Path(run).relative_to(self.results))
        return Path(run).exists() or published.exists()

    def _swapped(self, one: Wanted, examples: Job, train: Job) -> Job:
        run = one.run
        local = Run.of(run.task, run.model, run.loss, 0, run.settings | {"trees": LOCAL_CONTROL})
        control = replace(one, run=local.model_copy(update={"fold": run.fold}))
        features = self._features(control, examples)
        output = f"{train.folder}/swapped-{features.name.rpartition('-')[2]}/swapped.json"
        inputs = train.inputs | {"run": train.output, "features": features.output}
        given = {"transformer": self._transformer(one)}
        return self._add(Job("swapping.swap_trees", f"swap {train.label}", output, inputs, given))

    def _analysis(self, one: Wanted, train: Job) -> Job | None:
        """The SCH paper analyses DepGCN on relations; synthetic margins need a yardstick."""
        run, has_margin = one.run, one.run.objective.trains_flat_view
        wanted = run.task == "relation" and run.kind.has_saliency
        if self._dataset(one).synthetic and has_margin and run.kind.reads_trees():
            wanted = not TASKS[run.task].labels_spans
        if not wanted or one.variant != DEFAULT_VARIANT or run.fold:
            return None
        output = f"{train.folder}/analysis-{identity('analyse')}/analysis.json"
        inputs, given = (
            train.inputs | {"run": train.output},
            {"transformer": self._transformer(one)},
        )
        return self._add(Job("analysing.analyse", f"analyse {train.label}", output, inputs, given))
