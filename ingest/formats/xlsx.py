"""The cells of an xlsx file, as a stream.

openpyxl supplies the rules for dates and escapes. Its reader is not used, because it keeps about a
kilobyte for every row that it has read, and shows a formula or its result but never both.
"""

import datetime
import posixpath
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any
from zipfile import ZipFile

from lxml import etree  # type: ignore[import-untyped]
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape

# East Asian editions of Excel have further built-in formats, such as 2024年1月2日.
_FORMATS = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd") | BUILTIN_FORMATS
_ZERO_PADDED = re.compile("00+")
_LAST_DAY = 2_957_000  # near the year 9999
_USUAL_TEXTS = "xl/sharedStrings.xml"
_LINK = "string(@*[local-name()='id'])"


@dataclass(frozen=True)
class Sheet:
    name: str
    visible: bool
    part: str


class Workbook:
    """Cells refer to one table of texts, which goes to the temporary file `texts`."""

    def __init__(self, archive: ZipFile, texts: IO[bytes]) -> None:
        self._archive, self._texts = archive, texts
        # Some writers leave out the link to the texts.
        parts = {"sharedStrings": _USUAL_TEXTS} if _USUAL_TEXTS in archive.namelist() else {}
        for link in self._elements("xl/_rels/workbook.xml.rels", "Relationship"):
            part = posixpath.normpath(posixpath.join("/xl", link.get("Target"))).lstrip("/")
            parts[link.get("Id")] = parts[posixpath.basename(link.get("Type"))] = part
        self.sheets = [
            Sheet(s.get("name"), s.get("state", "visible") == "visible", parts[s.xpath(_LINK)])
            for s in self._elements("xl/workbook.xml", "sheet")
        ]
        systems = [p.get("date1904") for p in self._elements("xl/workbook.xml", "workbookPr")]
        self._epoch = MAC_EPOCH if {"1", "true"} & set(systems) else WINDOWS_EPOCH
        styles = parts.get("styles")
        codes = _FORMATS | {
            int(f.get("numFmtId")): f.get("formatCode") for f in self._elements(styles, "numFmt")
        }
        self._formats = {
            str(number): (
                code := codes.get(int(style.get("numFmtId", 0)), ""),
                is_date_format(code),
            )
            for group in self._elements(styles, "cellXfs")
            for number, style in enumerate(group)
        }
        self._offsets = array("Q", [0])
        for item in self._elements(parts.get("sharedStrings"), "si"):
            self._offsets.append(self._offsets[-1] + texts.write(_text(item).encode()))

    def _elements(self, part: str | None, tag: str) -> Iterator[Any]:
        if part is None:
            return
        with self._archive.open(part) as xml:
            found = etree.iterparse(xml, tag=f"{{*}}{tag}", resolve_entities=False)
            for _, element in found:
                yield element
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def rows(self, sheet: Sheet) -> Iterator[tuple[int, list[Any]]]:
        """Each row's number and cells. An empty cell is ""."""
        line = 0
        for row in self._elements(sheet.part, "row"):
            line = int(row.get("r", line + 1))
            cells: list[Any] = []
            for cell in row.iterchildren("{*}c"):
                if column := cell.get("r", "").rstrip("0123456789"):
                    cells += [""] * (column_index_from_string(column) - 1 - len(cells))
                cells.append(self._value(cell))
            yield line, cells

    def _value(self, cell: Any) -> Any:
        kind, saved = cell.get("t", "n"), cell.findtext("{*}v")
        if kind == "inlineStr":
            return "".join(map(_text, cell.iterchildren("{*}is")))
        if not saved:
            # Libraries store any text that starts with "=" as a formula, and save no result.
            formula = cell.findtext("{*}f")
            return f"={formula}" if formula and kind != "str" else ""
        if kind == "s":
            start, end = self._offsets[int(saved) : int(saved) + 2]
            self._texts.seek(start)
            return self._texts.read(end - start).decode()
        if kind == "b":
            return saved in ("1", "true")
        return self._number(saved, cell.get("s", "0")) if kind == "n" else unescape(saved)

    def _number(self, saved: str, style: str) -> Any:
        number = int(saved) if saved.lstrip("-").isdigit() else float(saved)
        code, is_date = self._formats.get(style, ("", False))
        if is_date and 0 <= number < _LAST_DAY:
            moment = from_excel(number, self._epoch, timedelta=is_timedelta_format(code))
            if isinstance(moment, datetime.datetime):
                return moment.isoformat().removesuffix("T00:00:00")
            return str(moment)
        # The cell holds 42 and its format shows 00042, which is what the user means.
        if number % 1 == 0 and _ZERO_PADDED.fullmatch(code):
            return f"{int(number):0{len(code)}d}"
        return number


def _text(item: Any) -> str:
    """A text's runs, without the phonetic guides that may follow them."""
    runs = (t.text or "" for t in item.iter("{*}t") if not t.getparent().tag.endswith("rPh"))
    text = unescape("".join(runs))
    # Some writers escape an emoji as its two UTF-16 halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
