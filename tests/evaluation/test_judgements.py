import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import SensebridgeError
from bridge.evaluation.collection import read_collection
from bridge.evaluation.judgements import Judgement, parse_csv, to_csv

EXPECTED = [Judgement("儿童电影有哪些", "007", 2), Judgement("儿童电影有哪些", "b", 0)]
CLEAN = "query,id,grade\n儿童电影有哪些,007,2\n儿童电影有哪些,b,0\n"
CELL = st.text("电a0e'=+-@ ,;\"\t\n", min_size=1, max_size=6)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("gbk"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("Round 2\n\n" + CLEAN.replace(",", ";") + ";;\n").encode(),
        "Rating,Note,Doc ID,Query\n2.0,,007,儿童电影有哪些\n0,,b,儿童电影有哪些\n,,c,x\n".encode(),
        "儿童电影有哪些 0 007 2\n儿童电影有哪些\tQ0\tb\t0\n".encode(),
    ],
)
def test_files_as_people_save_them_read_alike(data):
    assert parse_csv(data, "file") == EXPECTED


@given(st.dictionaries(st.tuples(CELL, CELL), st.integers(0, 3), min_size=1, max_size=5))
def test_an_export_reads_back_whole_and_holds_no_formula(grades):
    judgements = [Judgement(*key, grade) for key, grade in grades.items()]
    text = to_csv(judgements)
    assert parse_csv(text.encode(), "file") == judgements
    assert not any(cell[0] in "=+-@\t" for row in csv.reader(io.StringIO(text)) for cell in row)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no judgements"),
        ("a,b\n1,2\n", "no header"),
        (CLEAN + "q,c,good\n", "line 4: the grade 'good'"),
        (CLEAN + "q,,1\n", "line 4: the query or the id is empty"),
        (CLEAN + "儿童电影有哪些,b,1\n", "line 4: document 'b' already has grade 0"),
        (CLEAN + "one, two,c,1\n", "line 4: more cells"),
        ("1 0 a 1\n1 0 b\n", "line 2: expected 4 columns"),
    ],
)
def test_a_bad_file_names_the_line_and_the_cause(text, cause):
    with pytest.raises(SensebridgeError, match=cause):
        parse_csv(text.encode(), "file")


@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("topics.txt", "<top>\n<num> Number: 51\n<title> Topic: car\n repair\n<desc> x\n</top>"),
        ("queries.tsv", "51\tcar repair\n52\tunjudged\n"),
        ("queries.jsonl", '{"_id": "51", "text": "car repair"}\n'),
    ],
)
def test_trec_judgements_take_their_texts_from_another_file(tmp_path, name, topics):
    (tmp_path / "qrels").write_text("51 0 a 1\n53 0 a 0\n")
    (tmp_path / name).write_text(topics)
    collection = read_collection(tmp_path / "qrels", queries=tmp_path / name)
    assert collection.queries == {"51": "car repair"}
    with pytest.raises(SensebridgeError, match="--queries"):
        read_collection(tmp_path / "qrels")
