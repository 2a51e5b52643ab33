import pytest
from click.testing import CliRunner

from bridge.cli import main
from bridge.cli.eval_wsd import METHODS
from bridge.evaluation import senses

ALL_WORDS = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus><text id="d0"><sentence id="d0.s0">
<wf lemma="the" pos="DET">The</wf>
<instance id="t0" lemma="bank" pos="NOUN">banks</instance>
<instance id="t1" lemma="lend" pos="VERB">lent</instance>
<wf lemma="money" pos="NOUN">money</wf><wf lemma="," pos=".">,</wf>
<instance id="t2" lemma="qzx" pos="NOUN">qzx</instance>
</sentence></text></corpus>"""
ALL_WORDS_KEY = "t0 bank%1:14:00::\nt1 lend%2:40:00:: lend%2:40:01::\nt2 qzx%1:03:00::\n"
SAMPLE = """<corpus><lexelt item="bank.n"><instance id="b1"><context>
Reeds grow by the river , on its muddy <head>bank</head> .</context></instance></lexelt>
<lexelt item="add.v"><instance id="a1"><context><head>Add</head> salt</context></instance></lexelt>
</corpus>"""
SAMPLE_KEY = "bank.n b1 bank%1:17:01:: U\nadd.v a1 42601\n"


@pytest.fixture
def run(tmp_path):
    def run(data, key, *options):
        paths = tmp_path / "data.xml", tmp_path / "gold.key"
        for path, text in zip(paths, (data, key), strict=True):
            path.write_text(text)
        return CliRunner().invoke(main, ["eval-wsd", *map(str, (*paths, *options))])

    return run


def test_an_unknown_lemma_counts_as_wrong(run, tmp_path):
    result = run(ALL_WORDS, ALL_WORDS_KEY, "--out", tmp_path / "out.key")
    assert "66.7%" in result.stdout
    assert (tmp_path / "out.key").read_text() == "t0 bank%1:14:00::\nt1 lend%2:40:00::\n"


def test_a_method_and_a_part_of_speech_can_be_chosen(run):
    result = run(ALL_WORDS, ALL_WORDS_KEY, "--method", "first-sense", "--pos", "n")
    assert "(0 of 2)" in result.stdout


def test_a_lexical_sample_leaves_out_another_inventory(run, tmp_path):
    result = run(SAMPLE, SAMPLE_KEY, "--out", tmp_path / "out.key")
    assert "(1 of 1)" in result.stdout
    assert "Left out 1" in result.stderr
    assert (tmp_path / "out.key").read_text() == "bank.n b1 bank%1:17:01::\n"


@pytest.mark.parametrize(
    ("data", "key", "options", "cause"),
    [
        (SAMPLE_KEY, SAMPLE, [], "not well-formed"),
        ("<corpus/>", SAMPLE_KEY, [], "no <instance>"),
        (SAMPLE.replace("head>", "b>"), SAMPLE_KEY, [], "'head'"),
        (SAMPLE, "bank.n b1\n", [], "line 1"),
        (ALL_WORDS, SAMPLE_KEY, [], "key belongs to the data"),
        (SAMPLE, SAMPLE_KEY, ["--method", "domain-vectors"], "--domains"),
    ],
)
def test_bad_input_gets_its_cause(run, data, key, options, cause):
    result = run(data, key, *options)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_predictions_never_overwrite_the_key(run, tmp_path):
    assert run(SAMPLE, SAMPLE_KEY, "--out", tmp_path / "gold.key").exit_code == 2
    assert (tmp_path / "gold.key").read_text() == SAMPLE_KEY


def test_every_method_is_on_offer():
    assert set(METHODS) == {*senses.METHODS, "domain-vectors"}
