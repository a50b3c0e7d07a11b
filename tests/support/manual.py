"""The shell commands of the manual's pages."""

from markdown_it import MarkdownIt
from support.project import REPOSITORY


def commands(page):
    blocks = MarkdownIt().parse((REPOSITORY / page).read_text())
    lines = (line for block in blocks if block.info == "sh" for line in block.content.splitlines())
    return [line.partition("#")[0].strip() for line in lines]
