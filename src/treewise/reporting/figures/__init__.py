"""Everything in the figures folder."""

from collections.abc import Container
from pathlib import Path

from treewise.config.selection import Selection

__all__ = ["write_figures"]


def write_figures(selection: Selection, folder: Path, only: Container[str] | None = None) -> None:
    """`only` names the figures to draw of each dataset; by default, all."""
    # Imported here, so that importing the package does not load matplotlib.
    from treewise.reporting.figures.gallery import write_gallery

    write_gallery(selection, folder, only)
