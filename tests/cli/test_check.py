import json

import pytest
from support.commands import rows_for, treewise, write_rows


def test_it_reports_counts_labels_and_repeats(tmp_path):
    rows = [*rows_for("document"), {"text": "Anna loved the boat.", "label": "NA"}]
    file = write_rows(tmp_path / "rows.csv", rows)
    report = json.loads(treewise("check", file, "--task", "document", "--json").stdout)
    assert report["examples"] == 41
    assert report["labels"] == {"loved": 20, "sold": 20, "NA": 1}
    assert (report["duplicates"], report["conflicts"]) == (1, 1)


def test_labels_are_printed_as_they_are(tmp_path):
    file = write_rows(tmp_path / "rows.csv", [{"text": "Fine.", "label": "[bold]:smile:"}])
    assert "[bold]:smile:" in treewise("check", file, "--task", "document").stdout


@pytest.mark.parametrize(
    ("task", "content", "format"),
    [
        ("relation", '1\t"<e1>A</e1> has <e2>b</e2>."\nOther\nComment:\n\n', "semeval"),
        ("document", "(3 (2 It) (4 works))\n", "sst"),
        ("document", "# label = yes\n1\tGo\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n", "conllu"),
        ("document", '{"text": "Go.", "label": "yes"}\n', "table"),
    ],
)
def test_the_format_of_standard_input_is_recognised(task, content, format):
    report = json.loads(treewise("check", "-", "--task", task, "--json", stdin=content).stdout)
    assert (report["format"], report["examples"]) == (format, 1)


def test_a_broken_row_stops_it_unless_it_is_skipped_and_listed(tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text("text,label\nGood.,yes\nNo label here.,\nBad.,no\n")
    refusal = treewise("check", file, "--task", "document", succeeds=False).output
    assert "rows.csv, line 3" in refusal
    assert "--skip-bad-rows" in refusal
    result = treewise("check", file, "--task", "document", "--skip-bad-rows", "--json")
    report = json.loads(result.stdout)
    assert report["examples"] == 2
    assert any("line 3" in note for note in report["notes"])


def test_columns_of_other_names_need_their_flags(tmp_path):
    file = write_rows(tmp_path / "rows.csv", [{"when": "May", "remark": "Fine.", "stars": 4}])
    command = "check", file, "--task", "document"
    assert "--text-column" in treewise(*command, succeeds=False).output
    named = treewise(*command, "--text-column", "remark", "--label-column", "stars", "--json")
    assert json.loads(named.stdout)["labels"] == {"4": 1}


@pytest.mark.parametrize(
    ("labels", "flags", "negative"),
    [
        (["owns", "False"], [], "false"),
        (["Other", "no_relation"], [], "no_relation"),
        (["owns", "apart"], [], None),
        (["owns", "0"], ["--negative", "0"], "0"),
    ],
)
def test_it_names_the_class_that_means_no_relation(tmp_path, labels, flags, negative):
    rows = [{"text": "<e1>Ann</e1> has <e2>tea</e2>.", "label": label} for label in labels]
    command = "check", write_rows(tmp_path / "rows.csv", rows), "--task", "relation", "--json"
    assert json.loads(treewise(*command, *flags).stdout)["negative"] == negative
