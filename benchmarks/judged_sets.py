"""The nine judged collections, each indexed with plain BM25 in two ways."""

import contextlib

from bridge.evaluation.collection_files import read_collection
from bridge.evaluation.testbed import open_testbed

SHORT_SETS = ("qbqtc-early", "afqmc", "oppo-xiaobu", "banking77", "dbpedia-titles")
SETS = (*SHORT_SETS, "dureader", "drcd", "cranfield", "scifact")
ANALYSES = ("default", "tuned")
# Its pool holds the titles of many queries, few of which are judged for any one.
JUDGED_ONLY = {"qbqtc-early"}


@contextlib.contextmanager
def judged_sets(data, url, max_queries=None, analyses=ANALYSES):
    """(set, analysis) -> (collection, target), in temporary indices."""
    with contextlib.ExitStack() as stack:
        opened = {}
        for name in SETS:
            collection = read_collection(data / "ranking" / name).sample(max_queries)
            for analysis in analyses:
                where = {"analysis": analysis, "judged_only": name in JUDGED_ONLY}
                testbed = stack.enter_context(open_testbed(collection, url, **where))
                opened[name, analysis] = collection, testbed
        yield opened
