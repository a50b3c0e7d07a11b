import sys

from treewise.common.gpus import visible_cards
from treewise.steps import download, machine
from treewise.steps.evaluate import evaluation_settings
from treewise.steps.freshness import freshness_file
from treewise.steps.presenting import presentation
from treewise.steps.recipes import Recipe


wildcard_constraints:
    corpus="[^/]+",
    parser="[^/]+",
    features="[^/]+",
    experiment="[^/]+",
    system="[^/]+",
    seed=r"\d+",
    shard=r"\d+",
    evaluation="analysis|swapped",


# What the wildcards stand for.


def look_up(table, key):
    if key not in table:
        sys.exit(f"error: {key} is no part of the suite {suite.params.suite}.")
    return table[key]


def request(wildcards):
    return look_up(suite.sources, wildcards.source)


def corpus(wildcards):
    return look_up(suite.corpora, wildcards.corpus)


def parsing(wildcards):
    return look_up(suite.parsings, (wildcards.corpus, wildcards.parser))


def training(wildcards):
    run = look_up(suite.trainings, (wildcards.experiment, wildcards.system, int(wildcards.seed)))
    return run.sized(suite.layout.examples(run.encoding.corpus))


def encoding(wildcards):
    """The features that a job makes, trains on or evaluates on."""
    if wildcards.get("features"):
        return look_up(suite.encodings, (wildcards.corpus, wildcards.features))
    if wildcards.get("evaluation"):
        return look_up(suite.evaluations_of(training(wildcards)), wildcards.evaluation)
    return training(wildcards).encoding


# Inputs that the wildcards alone do not name.


def examples(wildcards):
    return f"results/data/{encoding(wildcards).corpus.name}/examples/finished"


def features(wildcards):
    own = encoding(wildcards)
    return f"results/data/{own.corpus.name}/features/{own.name}/finished"


def receipt(kind):
    """Of the parser, the vectors or the transformer, if the job has one."""

    def path(wildcards):
        source = encoding(wildcards).receipts.get(kind)
        return f"results/sources/{source}.json" if source else []

    return path


def runs_at_hand():
    """The suite's runs, without those of a dataset that could not be had."""
    for source in suite.sources_to_fetch():
        checkpoints.download.get(source=source)
    return suite.at_hand()


def selection(wildcards):
    return suite.selection(runs_at_hand())


def finished(folders):
    return [f"{folder}/finished" for folder in folders]


def all_sources(wildcards):
    return [suite.layout.receipt(name) for run in runs_at_hand() for name in suite.sources_of(run)]


def all_features(wildcards):
    return finished({suite.layout.features(run.encoding) for run in runs_at_hand()})


def all_runs(wildcards):
    return finished(selection(wildcards).folders)


# Whether an output is current.


def freshness(folder, settings):
    """An input that is newer than the folder if that was made with other settings, inputs or code."""

    def path(wildcards):
        own = folder.format(**wildcards)
        with plain_errors():
            return freshness_file(own, Recipe(Path(own), settings(wildcards)).is_current)

    return path


def source_freshness(wildcards):
    """What could not be had is tried again, and a user's changed files are read again."""
    path = suite.layout.receipt(wildcards.source)
    with plain_errors():
        return freshness_file(str(path), download.is_current(path, request(wildcards)))


def code_freshness(wildcards):
    path = Path("results/sources/code.txt")
    is_current = path.exists() and path.read_text().strip() == suite.code_versions()
    return freshness_file(str(path), is_current)


# Resources.

HAS_GPU = suite.params.device != "cpu" and bool(visible_cards())


def mem_mb(libraries):
    """What the libraries and the corpus take, and more with each attempt."""

    def needed(wildcards, attempt):
        name = wildcards.get("corpus") or encoding(wildcards).corpus.name
        loaded = machine.corpus_memory_mb(Path("results/data", name, "examples"))
        return attempt * (loaded + (libraries(wildcards) if callable(libraries) else libraries))

    return needed


def gpu_slots(encoding, trains_network):
    return machine.gpu_slots(encoding, trains_network) if HAS_GPU else 0


# What the terminal shows.

SCHEDULING = (
    "Select jobs",
    "Execute ",
    "Touching output",
    "DAG of jobs will",
    "Updating checkpoint",
)
logger.addFilter(lambda record: not str(record.msg).startswith(SCHEDULING))


def show_headline():
    headline = Path("results/tables/headline.txt")
    if (
        headline.exists()
        and presentation(suite.layout.tables, suite.selection(suite.at_hand())).is_current
    ):
        print(f"\n{headline.read_text(encoding='utf-8')}", file=sys.stderr)
        print(
            "The answers: results/index.html    Tables: results/tables    Runs: mlflow ui",
            file=sys.stderr,
        )
