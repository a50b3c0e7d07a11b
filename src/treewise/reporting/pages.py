"""HTML pages that need no other file, which `snakemake --report` embeds."""

from jinja2 import Template

from treewise.reporting.table import Table

_HEAD = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{{ title }}</title>
<style>
  body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5em; color: black; background: white }
  table { border-collapse: collapse; border-block: 2px solid }
  thead { position: sticky; top: 0; background: white; box-shadow: 0 1px black }
  th { white-space: pre-line; vertical-align: bottom }
  th, td { padding: .25em .6em; text-align: left }
  .number { text-align: right; font-variant-numeric: tabular-nums }
  td.number { white-space: pre }
  tbody tr:nth-child(even) { background: #f3f3f3 }
  li { max-width: 60em }
</style>
"""
_TABLE = """\
<h2>{{ title }}</h2>
{% macro cells(tag, texts) %}<tr>{% for text in texts -%}
<{{ tag }}{% if numeric[loop.index0] %} class="number"{% endif %}>{{ text }}</{{ tag }}>
{%- endfor %}</tr>{% endmacro -%}
{% if table.rows %}<table><thead>{{ cells("th", table.columns) }}</thead><tbody>
{% for row in table.text_rows() %}{{ cells("td", row) }}
{% endfor %}</tbody></table>{% endif %}
<ul>{% for note in table.notes %}<li>{{ note }}</li>{% endfor %}</ul>
"""
_TEXTS = """\
{% for heading, text in sections.items() %}<h2>{{ heading }}</h2>
<pre>{{ text }}</pre>
{% endfor %}"""


def to_html(table: Table) -> str:
    numeric = [table.is_numeric(column) for column in table.columns]
    return _page(_TABLE, title=table.title, table=table, numeric=numeric)


def text_page(title: str, sections: dict[str, str]) -> str:
    """Texts laid out for a terminal, by heading."""
    return _page(_TEXTS, title=title, sections=sections)


def _page(body: str, **content: object) -> str:
    return Template(_HEAD + body, autoescape=True).render(**content)
