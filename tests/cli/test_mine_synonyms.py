import pytest
from click.testing import CliRunner

from bridge.cli import main


@pytest.fixture
def run(tmp_path):
    def run(rows, *options):
        path = tmp_path / "documents.jsonl"
        path.write_text(rows, encoding="utf-8")
        return CliRunner().invoke(main, ["mine-synonyms", *map(str, (path, *options))])

    return run


ROW = '{"title": "土豆", "text": "马铃薯又称土豆。"}\n'


def test_pairs_go_to_standard_output_with_their_evidence(run):
    result = run(ROW)
    assert result.exit_code == 0
    assert result.stdout.endswith("# 1 document: 马铃薯又称土豆。\n马铃薯, 土豆\n")


def test_a_reviewed_file_is_never_overwritten(run, tmp_path):
    out = tmp_path / "synonyms.txt"
    assert run(ROW, "--out", out).exit_code == 0
    assert "exists" in run("", "--out", out).stderr
    assert "马铃薯, 土豆" in out.read_text(encoding="utf-8")


def test_a_bad_row_is_reported_and_the_rest_are_mined(run):
    result = run(ROW + "{broken\n" + ROW)
    assert result.exit_code == 1
    assert "could not be read: 1" in result.stderr
    assert "# 2 documents" in result.stdout
