"""Several parsers in one quick test: each after the first is a further experiment."""

from collections.abc import Sequence
from pathlib import Path

from treewise.api.describing import parser_of
from treewise.common.errors import TreewiseError
from treewise.config.arms import as_file_name
from treewise.config.params import Experiment, Params
from treewise.config.run import GIVEN, KERNEL


def check_parsers(specs: Sequence[str], is_quick: bool) -> None:
    if len(specs) < 2:
        return
    if not is_quick:
        cause = "only the quick test compares parsers, and this is a test of a network"
        raise TreewiseError(cause, "Give --parser once, or use --model kernel.")
    if GIVEN in specs:
        cause = "the file's own trees have no cost to set beside a parser's"
        raise TreewiseError(cause, f"Ask with --parser {GIVEN} in a study of its own.")
    parsers = [*map(parser_of, specs)]
    for spec, parser in zip(specs, parsers, strict=True):
        if parsers.count(parser) > 1:
            raise TreewiseError(f"the parser {spec} is given twice", "Give it once.")


def with_further_parsers(params: Params, specs: Sequence[str]) -> Params:
    if not specs:
        return params
    params = params.model_copy(deep=True)
    experiments = params.suites[params.suite]
    [(dataset, first)] = experiments.items()
    # An override would hold for every experiment.
    settings = first.settings | {"parser": params.overrides.pop("parser")}
    experiments[dataset] = first.model_copy(update={"settings": settings})
    for number, spec in enumerate(specs, 2):
        parser = parser_of(spec)
        assert parser is not None
        name = as_file_name(f"parser-{number}-{Path(parser.model).name or parser.kind}")
        params.parsers[name] = parser
        experiments[f"{dataset}-{name}"] = Experiment(
            dataset=dataset,
            variant=name,
            runs=[KERNEL],
            margin=first.margin,
            settings=settings | {"parser": name},
        )
    return params
