"""The manual says what the code and the published results say."""

import json
import os
import re
from typing import Literal, get_args, get_origin

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from support.project import REPOSITORY
from typer.main import get_command

from treewise.analysis.systems import system_title
from treewise.archive.excerpts import with_excerpts
from treewise.cli.app import app
from treewise.config.layers import known_settings
from treewise.config.params import Params
from treewise.steps.reference import PAGES, REFERENCE

DOCS = REPOSITORY / "docs"
MANUAL = [REPOSITORY / "README.md", REPOSITORY / "results/README.md", *sorted(DOCS.glob("*.md"))]


def settings_table():
    lines = ["| Key | Default | Meaning |", "|---|---|---|"]
    for key, field in known_settings(installed=False).items():
        default = json.dumps(field.get_default(call_default_factory=True)).strip('"')
        meaning = " ".join(field.description.split())
        if get_origin(field.annotation) is Literal:
            meaning += f" One of {', '.join(f'`{value}`' for value in get_args(field.annotation))}."
        lines.append(f"| `{key}` | `{default}` | {meaning} |")
    return "\n".join(lines)


def test_every_setting_is_described():
    page, marker = DOCS / "settings.md", "<!-- generated from the components -->"
    before, _, rest = page.read_text().partition(marker)
    current = f"{before}{marker}\n\n{settings_table()}\n\n{rest[rest.index('<!-- end -->') :]}"
    if os.environ.get("TREEWISE_RECORD"):
        page.write_text(current)
    assert page.read_text() == current
    assert [key for key in Params.model_fields if f"`{key}`" not in before] == []


def test_the_documented_flags_are_those_of_the_commands():
    text = "".join((DOCS / name).read_text() for name in ("interface.md", "file-formats.md"))
    commands = get_command(app).commands.values()
    names = {name for c in commands for p in c.params for name in (*p.opts, *p.secondary_opts)}
    flags = {name for name in names if name.startswith("--")} | {"--help", "--version", "--against"}
    assert set(re.findall(r"--[a-z][a-z\d-]+", text)) == flags


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_shown_results_are_the_published_ones(page):
    text = (REPOSITORY / page).read_text()
    assert "<!-- reference: " in text
    assert text == with_excerpts(text, REPOSITORY / REFERENCE)


@pytest.mark.parametrize(
    ("page", "shown", "first_cell"),
    [
        (
            "README.md",
            "dataset == 'zh-literature' and variant in ('default', 'searched', 'paper')",
            "",
        ),
        (
            "results/reference/scores.md",
            "dataset == 'semeval'",
            "| SemEval-2010 Task 8 (stand-in) ",
        ),
    ],
)
def test_pages_show_the_means_of_the_published_scores(page, shown, first_cell):
    rows = pd.read_csv(REPOSITORY / REFERENCE / "results.csv").query(
        f"{shown} and split == 'test' and metric == 'f1'"
    )
    text = (REPOSITORY / page).read_text().rpartition(" bare -->")[2]
    lines = re.sub(" +", " ", text).splitlines()
    assert len(rows)
    for (model, variant, loss), scores in rows.groupby(["model", "variant", "loss"])["value"]:
        named = loss if first_cell else "ce"  # the README has a column for each loss
        start = f"{first_cell}| {system_title(model, named, variant)} |"
        (line,) = (line for line in lines if line.startswith(start))
        assert f"| {scores.mean():.1f}" in line


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", page.read_text())
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    blocks = MarkdownIt("js-default").parse(page.read_text())
    inline = (token for block in blocks for token in block.children or ())
    for link in filter(None, (t.attrGet("href") or t.attrGet("src") for t in inline)):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link
