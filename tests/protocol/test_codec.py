import tracemalloc
import zlib

import pytest

from bridge.protocol import codec
from bridge.protocol.messages import Skip


def test_numbers_keep_their_spelling():
    body = b'{"a":[1.10,1e3,0.0000001,123456789012345678901234567890]}'
    assert codec.dump(codec.load(body)) == body


def test_a_body_that_expands_hugely_is_not_held():
    bomb = codec.gzip(bytes(64_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(Skip, match="request_too_large"):
            codec.decompress(bomb, "gzip", 100_000, "request_too_large")
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("data", [codec.gzip(b"{}") * 2, zlib.compress(b"{}"), b"{}"])
def test_anything_but_one_whole_gzip_stream_is_left_to_the_engine(data):
    with pytest.raises(Skip, match="unsupported_format"):
        codec.decompress(data, "gzip", 100, "request_too_large")


@pytest.mark.parametrize(
    ("header", "accepted"),
    [("gzip", True), ("br, GZIP; q=0.5", True), ("gzip;q=0.0", False), ("br", False), ("", False)],
)
def test_accept_encoding(header, accepted):
    assert codec.accepts_gzip(header) == accepted
