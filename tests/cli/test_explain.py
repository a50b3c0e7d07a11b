from html.parser import HTMLParser

import pytest
from support.commands import json_lines, treewise, write_rows

from treewise.tasks import TASKS


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def of_class(self, name):
        return [found for _, found in self.tags if name in found.get("class", "").split()]


def test_it_shows_arcs_and_margins_and_keeps_markup_as_text(trained, tmp_path):
    text = 'Mei sold <script>alert("x")</script> & <img src=x onerror=y>'
    file = write_rows(tmp_path / "rows.csv", [{"id": "<i>", "text": text}])
    model, _ = trained("document")
    treewise("explain", model, file, "--out", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert text in page.text
    assert not {"script", "img", "link", "iframe"} & {tag for tag, _ in page.tags}
    (prediction,) = json_lines(treewise("predict", model, file))
    assert f"{prediction['structure_margin']:+z.2f}" in page.text
    assert any("--share:1.000" in arc["style"] for arc in page.of_class("arc"))


@pytest.mark.parametrize("task", TASKS)
def test_every_task_has_a_page_that_says_where_it_stops(trained, task, tmp_path):
    result = treewise("explain", *trained(task), "--limit", 3, "--out", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert [tag for tag, _ in page.tags].count("article") == 3
    assert page.of_class("phrase" if TASKS[task].labels_spans else "arc")
    assert "first 3" in page.text
    assert "first 3" in result.stderr
