"""Rows that are written as one string, such as 0110 or +-+-, cut into a cell for each point."""

from ..support.checks import within_limit
from .table_cells import MAX_CELLS, Line
from .table_values import ROW_STRING, USUAL, may_be_value

NAMES = "--names (names=True)"
NO_NAMES = "--no-names (names=False)"


def unpack_strings(lines: list[Line], names: bool | None) -> list[Line]:
    """Give each character of a row string a cell. Any other table is returned as it is."""
    filled = [line for line in map(Line.trimmed, lines) if line.cells]
    if not filled or USUAL.has_value(filled[-1].cells[1:]):
        return lines
    width = len(filled[-1].cells)
    rows = [line for line in filled if len(line.cells) == width]
    columns = list(zip(*(line.cells for line in rows[1:] or rows), strict=True))
    packed = [
        index
        for index, column in enumerate(columns)
        if 2 * sum(bool(ROW_STRING.fullmatch(cell)) for cell in column) >= len(column)
    ]
    if names and packed[:1] == [0] and width > 1:
        del packed[0]
    if not packed:
        return lines
    if names is None and width > 1:
        if packed == [0] and _has_marks(columns[1:]):
            return lines
        if packed[:2] == [0, 1] or all(USUAL.kind(line.cells[0]) for line in rows):
            raise rows[-1].error(
                0, f"the first column may hold names or values; pass {NAMES} or {NO_NAMES}"
            )
    length = sum(len(line.cells[index]) for line in rows for index in packed)
    within_limit("cells", length, MAX_CELLS, "use a smaller table")
    lengths = {index: len(rows[-1].cells[index]) for index in packed}
    return [_unpacked(line, lengths) if len(line.cells) == width else line for line in filled]


def _has_marks(columns: list[tuple[str, ...]]) -> bool:
    """Whether the cells beside a column of bit strings are letters or blanks, so that it names."""
    cells = {cell for column in columns for cell in column}
    return all(not cell or may_be_value(cell) for cell in cells)


def _unpacked(line: Line, lengths: dict[int, int]) -> Line:
    cells: list[str] = []
    for index, cell in enumerate(line.cells):
        if index not in lengths:
            cells.append(cell)
        # A string with a typing error is still cut up, so that the error is found in its place.
        elif 2 * sum(map(cell.count, "01+-−.X")) >= len(cell):
            cells += cell
        elif len(line.cells) > 1:  # a heading, which is numbered for each point below it
            cells += [f"{cell}{point}" for point in range(lengths[index])]
        else:
            cells.append(cell)
    return Line(line.number, cells)
