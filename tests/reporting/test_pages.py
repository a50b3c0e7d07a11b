from html.parser import HTMLParser

from hypothesis import example, given
from hypothesis import strategies as st

from treewise.reporting.pages import text_page, to_html
from treewise.reporting.table import Number, Table


def elements(html):
    """Each opening tag, with the text that follows it."""
    found = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.append([tag, ""])

        def handle_data(self, text):
            if found:
                found[-1][1] += text.strip()

    Parser().feed(html)
    return [(tag, text) for tag, text in found if text and tag != "style"]


@given(st.text("ab<>/&;#\"'{}%故", min_size=1, max_size=12))
@example("</title><script>alert(1)</script>{{7*7}}")
def test_any_text_stays_text(text):
    page = to_html(Table("t", text, [{text: text, "N": Number(1, spread=2)}], [text]))
    assert elements(page) == [
        *(("title", text), ("h2", text), ("th", text), ("th", "N")),
        *(("td", text), ("td", "1.0 ± 2.0"), ("li", text)),
    ]
    assert elements(text_page("T", {text: text})) == [("title", "T"), ("h2", text), ("pre", text)]
