"""Read files out of the middle of a .tar.bz2, without what comes before them.

bzip2 compresses in blocks that stand alone. Each starts with a 48-bit mark, at any bit of a byte.
"""

import bz2
import contextlib
import re
import tarfile
from collections.abc import Iterator

_BLOCK_MARK = bytes.fromhex("314159265359")
_STREAM_HEADER = b"BZh9"
_TAR_MARK_OFFSET = 257


def files_in(part: bytes) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file that lies within the whole blocks of `part`."""
    bits = int.from_bytes(part)
    shifts = ((bits << shift).to_bytes(len(part) + 1) for shift in range(8))
    blocks = max((each[at:] for each in shifts if (at := each.find(_BLOCK_MARK)) >= 0), key=len)
    # The last bytes may be the checksum of the whole archive, which a part would fail.
    tar = bz2.BZ2Decompressor().decompress(_STREAM_HEADER + blocks[:-4])
    for mark in re.finditer(b"ustar", tar):
        start = mark.start() - _TAR_MARK_OFFSET + tarfile.BLOCKSIZE
        with contextlib.suppress(tarfile.HeaderError):  # as in "mustard"
            member = tarfile.TarInfo.frombuf(
                tar[start - tarfile.BLOCKSIZE : start], "utf-8", "replace"
            )
            if member.isfile() and start + member.size <= len(tar):
                yield member.name, tar[start : start + member.size]
