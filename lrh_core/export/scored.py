"""A user's file with our columns added. Its own cells stay as they were, each in its row."""

from collections.abc import Iterator, Mapping, Sequence

from lrh_core.data.readers.table import Table
from lrh_core.export.workbooks import plain_number


def scored_rows(table: Table, added: Mapping[str, Sequence[object]], *, typed: bool) -> Iterator[list[object]]:
    """Titles, empty rows and rows that were left out keep their places. A file with no header row gets one.

    With `typed`, the plain numbers of a format without types become numbers.
    """
    grid = table.source
    rows = dict(zip(grid.numbers, grid.rows, strict=True)) | grid.rejected
    width = max(map(len, [grid.names or [], *rows.values()]))
    taken = {name.casefold() for name in table.columns}
    headings = [f"probe's {name}" if name in taken else name for name in added]
    ours: dict[int, Sequence[object]] = dict(zip(table.row_numbers, zip(*added.values(), strict=True), strict=True))
    if table.header_row is None:
        yield [*(grid.names or (f"Column {at}" for at in range(1, width + 1))), *headings]
    else:
        ours[table.header_row] = headings

    def own(cell: str) -> object:
        return plain_number(cell, grid.decimal) if typed and not grid.typed else cell

    for number in range(1, max(rows) + 1) if grid.in_rows else sorted(rows):
        cells = rows.get(number, [])
        yield [*map(own, cells), *[""] * (width - len(cells)), *ours.get(number, [""] * len(added))]
