import io
import random
import tarfile

from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.local.bzip2 import files_in
from bridge.local.conda import download_parts
from tests.support.fakes import FakeCluster

DRAW = random.Random(0)
FILES = {f"file{n}": b"mustard" + DRAW.randbytes(DRAW.randrange(30_000)) for n in range(60)}


def packed():
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:bz2", compresslevel=1) as tar:
        for name, data in FILES.items():
            (member := tarfile.TarInfo(name)).size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return out.getvalue()


ARCHIVE = packed()


@settings(max_examples=25)
@given(st.integers(0, len(ARCHIVE) - 350_000))
def test_any_part_gives_a_run_of_whole_files(start):
    found = list(files_in(ARCHIVE[start : start + 350_000]))
    first = list(FILES).index(found[0][0])
    assert found == list(FILES.items())[first : first + max(len(found), 5)]


def test_a_mirror_that_ignores_ranges_is_asked_once():
    with FakeCluster(lambda call: call.reply(b"0123456789")) as mirror:
        assert list(download_parts(mirror.url, [(1, 3), (6, 8)])) == [b"12", b"67"]
    assert len(mirror.seen) == 1
