"""results/index.html: the one page to read. It works offline."""

from html import escape
from pathlib import Path

from treewise.analysis.comparisons import Study
from treewise.files import write_text
from treewise.reporting.verdict import sentences


def write_page(study: Study, path: Path) -> None:
    lines = (line for answer in study.answers for line in sentences(study, answer))
    write_text(path, "<!doctype html>" + "".join(f"<p>{escape(line)}</p>" for line in lines))
