"""Mends a sheet's XML where Calamine would misread it, and refuses a sheet that it cannot hold."""

import io
import re
import zipfile
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

from rulegen.support.errors import RulegenError

# A sheet is held as a rectangle, which past this many cells must be a hundredth full.
SPARSE_CELLS = 10_000_000
MOST_SHEET_BYTES = 2_000_000_000

UNCALCULATED = "=never calculated: "
_FORMULA = rb'<c r="(([A-Z]+)[0-9]+)"([^<>]*)><f\b[^<>]*(?:/>|>[^<]*</f>)'
# A format that pads with zeros, such as `00000` or `000\-00\-0000`, makes a number a code.
_PADDING = re.compile(r'(?:"[^"]*"|\\.|[-( ])*00(?:0|"[^"]*"|\\.|[-) ])*')
# Calamine tells nothing of such formats outside xlsx, or of merging and durations in ods.
_UNREPORTED = re.compile(
    rb"(?s)\x1e\x04.\x00....(?:\x00000|\x010\x000\x000)|\x2c...[\x03-\x20]\x00\x00\x000\x000\x000"
    rb'|min-integer-digits="[3-9]|rows-spanned="(?!1")|time-value="PT(?![01].H|2[0-3]H)'
)


def repaired_copy(path: Path, index: int, place: str) -> io.BytesIO | None:
    """Check a sheet, and copy the workbook if it has cells that Calamine would misread."""
    if not zipfile.is_zipfile(path):
        _refuse_unreported(path.read_bytes(), place)
        return None
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in (names := archive.namelist()):
            for name in {"content.xml", "styles.xml", "xl/styles.bin"} & set(names):
                _refuse_unreported(archive.read(name), place)
            return None
        book = archive.read("xl/workbook.xml")
        part = _part_name(book, archive.read("xl/_rels/workbook.xml.rels"), index)
        if archive.getinfo(part).file_size > MOST_SHEET_BYTES:
            message = f"the sheet unpacks to over {MOST_SHEET_BYTES // 10**6:,} MB"
            raise RulegenError(message, "save it as CSV", place)
        xml = archive.read(part).replace(b"<x:", b"<").replace(b"</x:", b"</")
        _refuse_sparse(xml, place)
        repaired = _with_padding(_with_formulas_marked(xml, book), archive)
        if repaired == xml:
            return None
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as output:
            for name in names:
                output.writestr(name, repaired if name == part else archive.read(name))
    copy.seek(0)
    return copy


def _part_name(book: bytes, links: bytes, index: int) -> str:
    """Find the name in the archive of the workbook's sheet at this position."""
    targets = {link.get("Id"): link.attrib["Target"] for link in fromstring(links)}
    attributes = fromstring(book).findall(".//{*}sheet")[index].items()
    target = next(targets[value] for key, value in attributes if key.endswith("}id"))
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _refuse_unreported(content: bytes, place: str) -> None:
    if _UNREPORTED.search(content):
        message = "this has a format like `00000`, a merged cell or a duration that needs xlsx"
        raise RulegenError(message, "save it as xlsx", place)


def _refuse_sparse(xml: bytes, place: str) -> None:
    """Refuse a sheet with a cell so far out that the rectangle around it would fill the memory."""
    columns = re.findall(rb' r="([A-Z]+)[0-9]+"[^<>]*(?<!/)><(?!/)', xml)
    last = max(set(columns), key=lambda letters: (len(letters), letters), default=b"A")
    end = max(xml.rfind(b"</v>"), xml.rfind(b"</is>"), 0)
    lowest = re.search(rb' r="([A-Z]+([0-9]+))"', xml[xml.rfind(b"<c ", 0, end) : end])
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    if lowest and width * int(lowest[2]) > max(SPARSE_CELLS, 100 * len(columns)):
        corner = f"column {last.decode()} and cell {lowest[1].decode()}"
        message = f"the sheet is nearly empty, but reaches as far as {corner}"
        raise RulegenError(message, "delete the stray cells", place)


def _with_formulas_marked(xml: bytes, book: bytes) -> bytes:
    """Mark each formula that has no result, or only the 0 that XlsxWriter puts in its place."""
    if b"<f" not in xml:
        return xml
    is_stale = re.search(rb'fullCalcOnLoad="(?:1|true)"', book)
    with_results = re.findall(_FORMULA + rb"<v>(?!0?<|#)", xml) if is_stale else []
    calculated = {column for _, column, _ in with_results}

    def marked(cell: re.Match[bytes]) -> bytes:
        is_result = cell[4] and (not is_stale or cell[2] in calculated)
        if is_result or (b't="str"' in cell[3] and b"<v" in cell[0]):
            return cell[0]
        return b'<c r="%b" t="str"><v>%b%b</v></c>' % (cell[1], UNCALCULATED.encode(), cell[1])

    return re.sub(_FORMULA + rb"(?:<v ?/>|<v>(0?)</v>)?</c>", marked, xml)


def _with_padding(xml: bytes, archive: zipfile.ZipFile) -> bytes:
    """Turn each whole number whose format pads it with zeros into the text that is shown."""
    if "xl/styles.xml" not in archive.namelist():
        return xml
    styles = fromstring(archive.read("xl/styles.xml"))
    forms = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    for style, entry in enumerate(styles.iterfind("{*}cellXfs/*")):
        if _PADDING.fullmatch(form := forms.get(entry.get("numFmtId"), "").split(";")[0]):
            cell = rb'<c (r="\w+")(?=[^<>]* s="%d")(?![^<>]* t="[^n])[^<>]*>' % style
            value = rb"(?:<f\b[^<>]*(?:/>|>[^<]*</f>))?<v>([0-9]+)(?:\.0)?</v>"
            xml = re.sub(cell + value, partial(_padded_cell, form), xml)
    return xml


def _padded_cell(form: str, cell: re.Match[bytes]) -> bytes:
    pieces = re.findall(r'"[^"]*"|\\.|.', form)
    digits = cell[2].decode().zfill(pieces.count("0"))
    extra = len(digits) - pieces.count("0") + 1  # the first place takes any that are over
    places = iter([digits[:extra], *digits[extra:]])
    text = "".join(next(places) if piece == "0" else piece.strip('"\\') for piece in pieces)
    return b'<c %b t="str"><v>%b</v>' % (cell[1], escape(text).encode())
