"""Event logs in CSV and XES, gzipped or not.

| Module | For |
|---|---|
| `events` | A log as plain values |
| `tables`, `headers`, `rows` | CSV: its cases, the names of its columns, its cells |
| `history` | What the rows of an engine's history stand for |
| `xes` | XES |
| `times` | The spellings of dates and times |
"""

import gzip
import io
import os
import zlib

from ppl_rdf.languages.files import File
from ppl_rdf.model.diagnostics import InputError, errors_in, in_file
from ppl_rdf.model.io import MAX_FILE_BYTES, Input
from ppl_rdf.runs.logs.events import Case, Columns, Event, Log
from ppl_rdf.saving import StrPath

__all__ = ["Case", "Columns", "Event", "Log", "read_log"]

_PIECE = 1 << 22


def read_log(file: StrPath, columns: Columns | None = None) -> Log:
    """Reads a log, whose content tells its format. Raises `InputError` rather than guess.

    CSV may have commas, semicolons, tabs or bars. Times may be ISO 8601, or have the day or the
    month first, English month names, AM and PM, or an offset. Other numbers give only the order.
    An event with no time keeps its place if the rest of its case is in order, and is else an error.
    """
    name, columns = os.fspath(file), columns or Columns()
    with errors_in(name):
        data = File(name, name).read()
        if data.startswith(b"\x1f\x8b"):
            data = _unzipped(data)
        if data.startswith(b"PK\x03\x04"):
            raise InputError.at("this is a zip archive or a workbook; save the log as CSV or XES")
        if data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            from ppl_rdf.runs.logs.xes import read_xes

            log = read_xes(data, columns)
        else:
            from ppl_rdf.runs.logs.tables import read_table

            if not data.isascii():
                Input(name, data).text()  # for its message, if this is not UTF-8
            log = read_table(data, columns)
        if not any(case.events or case.open for case in log.cases):
            raise InputError.at("this log has no completed event")
    return log._replace(diagnostics=in_file(log.diagnostics, name), file=name)


def _unzipped(data: bytes) -> bytes:
    """Measures first, so that a small file that unpacks to a huge one costs no memory."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            whole = stream.read(_PIECE)
            if len(whole) < _PIECE:
                return whole
            too_large = f"unpacked, this is over the limit of {MAX_FILE_BYTES >> 20} MiB"
            if int.from_bytes(data[-4:], "little") > MAX_FILE_BYTES:  # its size, modulo 2^32
                raise InputError.at(f"{too_large}, or else it is damaged; split it")
            while stream.read(_PIECE):
                if stream.tell() > MAX_FILE_BYTES:
                    raise InputError.at(f"{too_large}; split it")
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as fault:
        raise InputError.at(f"cannot unpack this: {fault}") from None
