import json

from latticetag.streams.demo import SAMPLE
from tests.commands import latticetag


def test_a_broadcast_is_scored_per_label_and_by_story(sample_model):
    arguments = ("evaluate", "--model", sample_model, SAMPLE / "morning-news.tsv")
    found = json.loads(latticetag(*arguments, "--json").stdout)
    assert (found["lattices"], found["texts"]) == (found["rows"], 0)
    assert sum(score["support"] for score in found["labels"].values()) == found["rows"]
    assert min(found["macro_f1"], found["broadcast"]["settled_f1"]) > 0.8
    printed = latticetag(*arguments).stdout
    assert f"{found['rows']} as lattices, 0 as text" in printed
    assert "Boundary F1" in printed


def test_cross_validation_does_not_see_the_rows_that_it_scores(tmp_path):
    table = tmp_path / "noise.csv"
    words = ("".join(chr(97 + int(digit)) * 3 for digit in str(n)) for n in range(100, 140))
    table.write_text("label,text\n" + "".join(f"{'ab'[n % 2]},{w}\n" for n, w in enumerate(words)))
    assert (
        json.loads(latticetag("evaluate", table, "--folds", 4, "--json").stdout)["accuracy"] < 0.8
    )
    assert (
        json.loads(latticetag("evaluate", SAMPLE / "examples.tsv", "--json").stdout)["accuracy"]
        > 0.8
    )


def test_the_report_shows_mistakes_and_keeps_users_text_as_text(sample_model, tmp_path):
    table, page = tmp_path / "test.tsv", tmp_path / "report.html"
    table.write_text("id\tlabel\ttext\n<i>\t<b>x\theavy rain and snow <script>alert(1)</script>\n")
    done = latticetag("evaluate", "--model", sample_model, table, "--report", page)
    assert "never taught <b>x" in done.stderr
    html = page.read_text()
    assert "<td>&lt;i&gt;</td><td>&lt;b&gt;x</td><td>weather</td>" in html
    assert "<svg" in html
    assert not any(markup in html for markup in ("<script", "<b>", "src=", "href="))
