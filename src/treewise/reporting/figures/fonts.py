"""Matplotlib's own font, with an installed one for Chinese."""

import re
from functools import cache
from pathlib import Path

from matplotlib import font_manager

BASE_FAMILY = "DejaVu Sans"
_CJK_FILES = re.compile(
    r"(NotoSans(CJK|SC)|SourceHanSans).*Regular|wqy-|PingFang|Hiragino Sans GB|msyh\.|simhei",
    re.IGNORECASE,
)
_CJK_FAMILIES = (  # a collection of several faces may go by the name of its first
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Noto Sans CJK JP"),
    *("Source Han Sans", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
)


@cache
def cjk_family() -> str | None:
    # Matplotlib's list is a cache, which lacks any font installed after its first use.
    for path in sorted(font_manager.findSystemFonts()):
        if _CJK_FILES.search(Path(path).name):
            font_manager.fontManager.addfont(path)
    known = set(font_manager.get_font_names())
    return next((family for family in _CJK_FAMILIES if family in known), None)


def families() -> list[str]:
    return [BASE_FAMILY, *filter(None, [cjk_family()])]


def missing_from(text: str, names: list[str]) -> set[str]:
    """The characters that none of these families has."""
    missing = {character for character in text if not character.isspace()}
    for family in names:
        font = font_manager.get_font(font_manager.findfont(family))
        missing = {character for character in missing if not font.get_char_index(ord(character))}
    return missing


def missing_font_note(text: str) -> str:
    if not missing_from(text, families()):
        return ""
    if cjk_family():
        return "Characters that the fonts lack show as boxes; the CSV has the text."
    return (
        "A font is missing, so some characters show as boxes. For Chinese, install Noto Sans CJK "
        "(Debian: fonts-noto-cjk), delete the figures and make them again."
    )
