"""One reader per file format. Each yields a row, or a reject, for every record of a file."""

from dataclasses import dataclass

from ingest.options import ReadOptions
from ingest.rows import Notes, place


@dataclass(frozen=True)
class Reading:
    """The file being read, as messages name it."""

    file: str
    options: ReadOptions
    notes: Notes

    def note(self, kind: str, line: int | None = None) -> None:
        self.notes.add(kind, place(self.file, line))
