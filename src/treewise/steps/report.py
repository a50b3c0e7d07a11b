"""The last step: from a selection's finished runs to its tables, its page and its figures."""

import shutil
from pathlib import Path

from treewise.common.files import atomic_folder
from treewise.config.selection import Selection
from treewise.reporting.figures import write_figures
from treewise.reporting.page import write_page
from treewise.reporting.tables import write_tables


def tables(selection: Selection, folder: Path, page: Path) -> None:
    with atomic_folder(folder) as partial:
        write_page(write_tables(selection, partial), page)


def figures(selection: Selection, folder: Path) -> None:
    with atomic_folder(folder) as partial:
        write_figures(selection, partial)
        (plots := partial / "dvc-plots").mkdir()  # DVC wants a folder with nothing but images
        for image in partial.glob("*.png"):
            shutil.copy(image, plots)
