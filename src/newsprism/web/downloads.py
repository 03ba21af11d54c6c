"""Answers that are files."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from fastapi.responses import Response, StreamingResponse

from newsprism.formats.output import Row, write_json_lines, write_table


def csv_download(rows: Iterable[Row], columns: Sequence[str], name: str) -> Response:
    write_table(rows, columns, text := io.StringIO())
    return Response(
        text.getvalue(),
        media_type="text/csv",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )


def json_lines_download(rows: Iterator[Row], name: str) -> Response:
    def blocks() -> Iterator[str]:
        while block := list(islice(rows, 200)):
            write_json_lines(block, text := io.StringIO())
            yield text.getvalue()

    headers = {"Content-Disposition": f'attachment; filename="{name}.jsonl"'}
    return StreamingResponse(blocks(), media_type="application/x-ndjson", headers=headers)
