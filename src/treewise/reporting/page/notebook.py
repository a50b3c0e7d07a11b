"""A verdict as a notebook shows it: the answer and its chart."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from treewise.reporting.diagrams import templates
from treewise.reporting.page.chart import Mark, chart
from treewise.reporting.page.lead import gain_of, lead_of


def verdict_html(verdict: Mapping[str, Any]) -> str:
    lead, svg = None, ""
    if verdict["against_flat"]:
        lead = lead_of(verdict)
        svg = chart(_marks(verdict), f"Gain in {lead.unit}", solid=0, dashed=verdict["margin"])
    template = templates(__name__.rpartition(".")[0]).get_template("notebook.html.jinja")
    image = b64encode(svg.encode()).decode()
    return template.render(lead=lead, chart=image, sentences=verdict["sentences"])


def _marks(verdict: Mapping[str, Any]) -> list[Mark]:
    names = {"against_flat": "Over no trees", "against_control": "Over made-up trees"}
    if verdict.get("trees"):  # the quick test
        names = {"against_flat": "A parser", "tags": "Its tags", "trees": "Its trees"}
    return [
        Mark.of_gain(name, "", gain_of(verdict[key]), verdict["margin"])
        for key, name in names.items()
        if verdict.get(key)
    ]
