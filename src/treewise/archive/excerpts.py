"""A page shows a published file between `<!-- reference: NAME -->` and `<!-- end -->`.

`NAME bare` leaves out a table's notes, to which the page should then link.
"""

import re
from pathlib import Path

_EXCERPT = re.compile(r"(<!-- reference: (\S+)( bare)? -->\n).*?(<!-- end -->)", re.DOTALL)


def with_excerpts(page: str, folder: Path) -> str:
    """The page, with each marked place filled from the file that it names."""

    def filled(place: re.Match[str]) -> str:
        opening, name, bare, closing = place.groups()
        path = folder / name
        if not path.exists():
            return f"{opening}\nNo finished run gives `{name}`.\n\n{closing}"
        text = path.read_text(encoding="utf-8")
        shown = text.partition("\n\n")[2] if path.suffix == ".md" else f"```text\n{text}```\n"
        if bare:
            shown = shown.partition("\n\n")[0].rstrip() + "\n"
        return f"{opening}\n{shown}\n{closing}"

    return _EXCERPT.sub(filled, page)
