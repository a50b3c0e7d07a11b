"""Runs the experiments of `ask` and `compare` in a folder, and reports on them."""

import logging
import shutil
from pathlib import Path

from treewise.api import keeping
from treewise.api.describing import OwnData
from treewise.api.findings import Findings
from treewise.api.folders import claimed, write_params
from treewise.api.further import Further, with_further
from treewise.api.progress import is_quick_test, train_with_progress
from treewise.common.errors import UnavailableError
from treewise.config.loading import load_params
from treewise.config.params import Params, Tracking
from treewise.config.selection import Selection
from treewise.corpus import metrics
from treewise.corpus.preparing import splits_log
from treewise.migration import continued, upgrade
from treewise.serving.parser_names import name_of_parser
from treewise.steps.download import Files, ParserModel
from treewise.steps.runner import prepare, train_all
from treewise.steps.suite import Suite
from treewise.steps.tracker import within
from treewise.steps.train import Training

log = logging.getLogger(__name__)


def run_study(
    own: OwnData, params: Params, command: str, cores: int | None, further: Further | None = None
) -> Findings:
    with claimed(own.options, command) as folder:
        upgrade(folder)
        params = continued(params, folder, own.options.chosen)
        suite = Suite(_tracked_in(folder, params), folder)
        # An answer to other data or settings must not outlast a command that is stopped.
        suite.layout.page.unlink(missing_ok=True)
        for shown in (suite.layout.tables, suite.layout.figures, suite.layout.model):
            shutil.rmtree(shown, ignore_errors=True)
        write_params(folder, params)
        if further:
            further.store(own, suite)
        trainings = prepared(own, suite)
        train_with_progress(suite, trainings, cores)
        if command == "ask":
            keeping.price(suite)
        present(suite, selection := suite.selection(trainings))
        for verdict in Findings(folder).verdicts:
            if verdict["recommended"]:
                keeping.keep(suite, selection, verdict["recommended"])
    return Findings(folder)


def report_again(folder: Path) -> bool:
    """Make a study's page and tables from its runs. False if some are still to be trained."""
    suite = Suite(_tracked_in(folder, load_params(folder)), folder)
    # Earlier releases had no plain arm, and an answer can do without it.
    needed = (one for one in suite.trainings.values() if one.wanted.part != "plain")
    if not all(map(suite.is_trained, needed)):
        return False
    trained = list(filter(suite.is_trained, prepare(suite)))
    present(suite, suite.selection(list(train_all(suite, trained))))
    return True


def prepared(own: OwnData, suite: Suite) -> list[Training]:
    """Say what was chosen, and make the user's examples ready for the runs."""
    log.info(_choices(suite))
    sizes = ", ".join(f"{len(examples):,} {name}" for name, examples in own.splits.items())
    own.store(suite.layout.project)
    if is_quick_test(suite.trainings.values()):  # which puts dev back with the training examples
        log.info("read %s", sizes)
        splits_log.setLevel(logging.WARNING)
    try:
        return prepare(suite)
    except UnavailableError as error:
        if not any(name.startswith("vectors/") for name in suite.sources):
            raise
        remedy = f"{error.remedy} To train without pretrained vectors, pass --vectors none."
        raise UnavailableError(error.cause, remedy) from None
    finally:
        splits_log.setLevel(logging.NOTSET)


def present(suite: Suite, selection: Selection) -> None:
    from treewise.steps import report
    from treewise.steps.track import track_runs

    selection = with_further(suite, selection)
    report.figures(selection, suite.layout.figures)
    report.tables(selection, suite.layout.tables, suite.layout.page, suite.layout.figures)
    track_runs(selection, suite.params.tracking.uri)


def _tracked_in(folder: Path, params: Params) -> Params:
    """A study keeps a local store of MLflow in its own folder."""
    tracking = Tracking(uri=within(folder, params.tracking.uri))
    return params.model_copy(update={"tracking": tracking})


def _choices(suite: Suite) -> str:
    [dataset] = suite.params.datasets.values()
    facts = {"Language": dataset.language}
    parsers = dict.fromkeys(name_of_parser(one.parser) for one in suite.parsings.values())
    for training in suite.trainings.values():
        encoding = training.encoding
        if encoding.parsing:
            facts["Parser"] = ", ".join(parsers)
        elif "parser" in training.run.settings:
            facts["Parser"] = "none, as the file has trees"
        if isinstance(encoding.vectors, Files):
            facts["Word vectors"] = encoding.vectors.sources[0].paths[0]
        elif isinstance(encoding.vectors, ParserModel):
            facts["Word vectors"] = encoding.vectors.parser.model
        elif transformer := encoding.transformer:
            state = "frozen" if transformer.is_frozen else "fine-tuned"
            facts["Word vectors"] = f"{transformer.model.name}, {state}"
        elif training.run.is_neural:
            facts["Word vectors"] = "learned"
        elif training.run.is_kernel:
            facts["Word vectors"] = "none"
    facts["Metric"] = metrics.TITLES[dataset.metric]
    return " ".join(f"{name}: {fact}." for name, fact in facts.items())
