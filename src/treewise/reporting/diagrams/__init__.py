"""Draws trees in HTML, for the study's page and for that of `treewise explain`."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from treewise.reporting.diagrams.layout import MOST_WORDS, NARROWEST


def templates(package: str) -> Environment:
    """A package's templates, which may use diagram.html.jinja and base.css."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name, ".") for name in (package, __name__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(most_words=MOST_WORDS, narrowest=NARROWEST)
    return environment
