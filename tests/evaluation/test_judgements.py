import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import SensebridgeError
from bridge.evaluation.collection_files import read_collection
from bridge.evaluation.judgements import Judgement, parse_judgements, to_csv
from bridge.text_files import decode

EXPECTED = [Judgement("儿童电影有哪些", "007", 2), Judgement("儿童电影有哪些", "b", 0)]
CLEAN = "query,id,grade\n儿童电影有哪些,007,2\n儿童电影有哪些,b,0\n"
CELL = st.text("电a0e.'=+-@ ,;\"\t\n\u00a0", min_size=1, max_size=6)


def parse(data, **options):
    return parse_judgements(
        decode(data, "file") if isinstance(data, bytes) else data, "file", **options
    )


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
    assert parse(data) == EXPECTED


Q = "red pan"
PAIRS = [{"docId": "a", "rating": "2.000"}, {"docId": "1.10", "rating": "0.5"}]
WORKBENCH = {"name": "x", "id": "9", "judgmentRatings": [{"query": Q, "ratings": PAIRS}]}
OTHER_TOOLS = {
    "row numbers": f"id,query,doc_id,rating\n1,{Q},a,2\n2,{Q},1.10,0.5",
    "engine scores": f"query,_id,id,score,rating\n{Q},a,7,9.1,2\n{Q},1.10,8,3.3,0.5",
    "ids and texts": f"query_id,query,docid,label\n7,{Q},a,2\n7,{Q},1.10,0.5",
    "odd spaces": "query;id;grade\nred\u00a0pan;a;2\n red  pan\u200b;1.10;0,5\nred pan;c;N/A",
    "quepid basic": f"query,docid,rating\n{Q},a,2.0\n{Q},1.10,0.5\nunrated query\n",
    "quepid book": f"query,docid,Judge 1,Judge 2\n{Q},a,1.0,3.0\n{Q},1.10,,0|1\n{Q},c,,",
    "quepid ranklib": f"2 qid:8 # a {Q}\n0.5 qid:8 # 1.10 {Q}\n",
    "ranklib": f"# qid:1: {Q}*1\n#\n2\tqid:1\t1:0.3 # a\tA title\n0.5 qid:1 1:0 #1.10 Another\n",
    "workbench": json.dumps(WORKBENCH),
    "workbench answer": json.dumps({"hits": {"hits": [{"_id": "9", "_source": WORKBENCH}]}}),
    "quepid case": json.dumps({"queries": [{"query_text": Q, "ratings": {"a": 2, "1.10": 0.5}}]}),
    "quepid book json": json.dumps(
        {
            "query_doc_pairs": [
                {"query_text": Q, "doc_id": "a", "judgements": [{"rating": 1}, {"rating": 3}]},
                {
                    "query_text": Q,
                    "doc_id": "1.10",
                    "judgements": [{"rating": 0.5}, {"rating": None}],
                },
            ]
        }
    ),
    "rre": json.dumps(
        {
            "queries": [
                {"placeholders": {"$query": Q}, "relevant_documents": {2: ["a"], 0.5: ["1.10"]}}
            ]
        }
    ),
    "json lines": f'{{"query": "{Q}", "id": "a", "grade": 2}}\n'
    f'{{"query": "{Q}", "id": 1.10, "grade": 0.5}}',
}


@pytest.mark.parametrize("name", OTHER_TOOLS)
def test_files_as_other_tools_write_them_read_alike(name):
    assert parse(OTHER_TOOLS[name]) == [Judgement(Q, "a", 2), Judgement(Q, "1.10", 0.5)]


def test_queries_that_are_all_digits_are_still_texts(tmp_path):
    (path := tmp_path / "a.csv").write_text(to_csv([Judgement("1984", "a", 1)]))
    assert read_collection(path).queries == {"1984": "1984"}


def test_an_unclear_encoding_is_put_to_the_user(tmp_path):
    queries = ["信口开盒", "吉利博越", "女头动漫", "季向空", "小楚乔"]
    text = "query,id,grade\n" + "".join(f"{query},a,1\n" for query in queries)
    (path := tmp_path / "a.csv").write_text(text, "gbk")
    with pytest.raises(SensebridgeError, match=r"cp950.*gb18030 it reads '信口开盒.*--encoding"):
        read_collection(path)
    assert list(read_collection(path, encoding="gbk").queries) == queries


@given(
    st.dictionaries(st.tuples(CELL, CELL), st.sampled_from([0, 3, 0.25]), min_size=1, max_size=5)
)
def test_an_export_reads_back_whole_and_holds_no_formula(grades):
    judgements = [Judgement(*key, grade) for key, grade in grades.items()]
    text = to_csv(judgements)
    assert parse(text) == judgements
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
        ("query,doc_id,docno,grade\nq,a,b,1", "both 'doc_id' and 'docno' could be the id"),
        ("query,id,grade,rating\nq,a,1,2", "both 'grade' and 'rating' could be the grade"),
        ("query,docid,position\nq,a,1", "no header"),
        ("query-id\tcorpus-id\tscore\nq1\ta\t1", "names its queries by id"),
        ("2 qid:1 # a One title\n1 qid:1 # b Another", "names its queries by id"),
        ("2 qid:1 1:0.5\n", "line 1: expected `grade qid:N # document`"),
        ('{"queries": [\n{"query"}]}', "line 2: invalid JSON"),
        ("1 0 a 1\n1 0 b\n", "line 2: expected 4 columns"),
    ],
)
def test_a_bad_file_names_the_line_and_the_cause(text, cause):
    with pytest.raises(SensebridgeError, match=cause):
        parse(text)


@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("topics.txt", "<top>\n<num> Number: 51\n<title> Topic: car\n repair\n<desc> x\n</top>"),
        ("padded.txt", "<top>\n<num> Number: 051\n<title> car repair\n</top>"),
        ("prefixed.txt", "<top><num> Number: MB051 </num><query> car repair </query></top>"),
        ("web.xml", '<t><topic type="a" number="51">\n<query>car&#32;repair</query></topic></t>'),
        ("ntcir.xml", "<queries><query>\n<qid>0051</qid><content>car repair</content></query>"),
        ("million.txt", "51:2:car repair\n"),
        ("quoted.tsv", '"51"\t"car repair"\n'),
        ("bare.csv", "51,car repair\n"),
        ("table.csv", "id,query_id,query,narrative\n1,51,car repair,x\n"),
        ("table.tsv", "qid\tquery\tnarrative\n51\tcar repair\tx\n"),
        ("queries.tsv", "51\tcar repair\n52\tunjudged\n"),
        ("queries.jsonl", '{"_id": "51", "text": "car repair"}\n'),
    ],
)
def test_trec_judgements_take_their_texts_from_another_file(tmp_path, name, topics):
    (tmp_path / "qrels").write_text("51 0 a 1\n53 0 a 0\n")
    (tmp_path / name).write_text(topics)
    collection = read_collection(tmp_path / "qrels", queries=tmp_path / name)
    assert (collection.queries, collection.without_relevant) == ({"51": "car repair"}, 1)
    with pytest.raises(SensebridgeError, match="--queries"):
        read_collection(tmp_path / "qrels")


@pytest.mark.parametrize(
    ("topics", "cause"),
    [
        ("51\ta\n51\tb\n", "two queries with the id '51'"),
        ("51\ta\tmore\n", "add a header"),
        ("MB051\ta\nAR051\tb\n", "no text for 1 of the 1 queries.*like 'MB051'"),
    ],
)
def test_topics_that_are_in_doubt_are_refused(tmp_path, topics, cause):
    (tmp_path / "qrels").write_text("51 0 a 1\n")
    (tmp_path / "topics").write_text(topics)
    with pytest.raises(SensebridgeError, match=cause):
        read_collection(tmp_path / "qrels", queries=tmp_path / "topics")
