"""Everything in the figures folder."""

from pathlib import Path

from treewise.analysis.comparisons import Study
from treewise.config.selection import Selection

__all__ = ["write_figures"]


def write_figures(selection: Selection, folder: Path) -> None:
    # Imported here, so that importing the package does not load matplotlib.
    from treewise.reporting.figures.gallery import write_gallery

    write_gallery(Study(selection), folder)
