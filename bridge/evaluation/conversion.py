"""A process that reads or writes one judgement file for the console, and answers in JSON.

python -m bridge.evaluation.conversion export | import NAME [ENCODING]
"""

import os
import sys
from typing import Annotated, Any

import msgspec

from bridge.errors import SensebridgeError
from bridge.evaluation.judgements import Judgement, NeedsTopicsError, parse_judgements, to_csv
from bridge.text_files import EncodingChoiceError, decode

_Text = Annotated[str, msgspec.Meta(min_length=1)]


class _Graded(msgspec.Struct, forbid_unknown_fields=True):
    query: _Text
    id: _Text
    grade: float


def _export(data: bytes) -> dict[str, Any]:
    try:
        rows = msgspec.json.decode(data, type=list[_Graded])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise SensebridgeError(str(error)) from error
    return {"csv": to_csv(Judgement(row.query, row.id, row.grade) for row in rows)}


def _import(data: bytes, name: str, encoding: str | None = None) -> dict[str, Any]:
    used = [encoding or "utf-8"]
    try:
        judgements = parse_judgements(decode(data, name, encoding, tell=used.append), name)
    except EncodingChoiceError as error:
        return {"readings": error.readings}
    except NeedsTopicsError as error:
        raise SensebridgeError(f"{error} The console needs a column of texts.") from error
    return {"encoding": used[-1], "judgements": [row._asdict() for row in judgements]}


def main(job: str, *given: str) -> None:
    os.nice(10)
    data = sys.stdin.buffer.read()
    try:
        answer = msgspec.json.encode(_export(data) if job == "export" else _import(data, *given))
    except (SensebridgeError, UnicodeEncodeError) as error:
        sys.stdout.buffer.write(str(error).encode(errors="backslashreplace"))
        sys.exit(os.EX_DATAERR)
    sys.stdout.buffer.write(answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
