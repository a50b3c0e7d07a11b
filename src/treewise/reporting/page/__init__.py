"""results/index.html: the one page to read. It works offline."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from treewise.analysis.comparisons import Study
from treewise.common.files import atomic_file
from treewise.reporting.diagrams import templates
from treewise.reporting.labels import gap_note
from treewise.reporting.page.sections import sections_of


def write_page(study: Study, path: Path) -> None:
    pages = templates(__name__)
    script = pages.get_template("filters.js").render()
    html = pages.get_template("index.html.jinja").render(
        sections=sections_of(study),
        gaps=[gap_note(gap) for gap in study.selection.gaps],
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),  # no other may run
    )
    with atomic_file(path) as partial:
        partial.write_bytes(html.encode(errors="backslashreplace"))
