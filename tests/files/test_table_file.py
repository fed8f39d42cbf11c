import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from qlearn_circuits.files import table_file
from qlearn_circuits.files.table_file import read_table
from qlearn_circuits.support.checks import LimitError

ROWS = [[0, 1, 1], [1, 0, 0], [1, 1, 0]]
PLAIN = "0,1,1\n1,0,0\n1,1,0\n"
ABC, XYZ, COUNT = ("a", "b", "c"), ("x", "y", "z"), ("0", "1", "2")
tables = arrays(bool, st.tuples(st.integers(3, 6), st.integers(3, 6)))


def named(*names):
    return "".join(f"{name},{row}\n" for name, row in zip(names, PLAIN.split(), strict=True))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


@pytest.fixture
def read(path):
    def read(text, **options):
        path.write_bytes(text.encode())
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    ("text", "names", "points"),
    [
        (PLAIN, None, None),
        ("\ufeff0;1;1\r\n\r\n1;0;0\r\n;;\r\n1;1;0", None, None),
        ("0\t1\t1\r1\t0\t0\r1\t1\t0\r", None, None),
        ("  0  1 1\n1 0   0 \n1 1 0\n", None, None),
        ("No, YES, yes,\nTrue, false, FALSE,\n1, 1.0, 0,,\n", None, None),
        ("0,0;1,0;1,0\n1,0;0,0;0,0\n1,0;1,0;0,0\n", None, None),
        ("sep=|\n" + PLAIN.replace(",", "|"), None, None),
        ("Table 1\n\n" + PLAIN + "# the end\n", None, None),
        ("Table 1\n" + PLAIN.replace(",", " "), None, None),
        (f"```csv\n{PLAIN}```\n", None, None),
        ("# 1,1,1\n" + PLAIN, None, None),
        ("Table 1,,\nx,y,z\n" + PLAIN, None, XYZ),
        ("# notes\n# x,y,z\n" + PLAIN, None, XYZ),
        ("1,2,3\n" + PLAIN, None, ("1", "2", "3")),
        ("00,01,10\n" + PLAIN, None, ("00", "01", "10")),
        (named(*ABC), ABC, None),
        ("Table 1\n" + named(*ABC), ABC, None),
        ("Ships, by length\nship,x,y,z\n" + named(*ABC), ABC, XYZ),
        ("x,y,z\n" + named(*ABC), ABC, XYZ),
        (",0,1,2\n" + named(*COUNT), COUNT, COUNT),
        ("   0  1  2\n" + named(*COUNT).replace(",", "  "), COUNT, COUNT),
        ('"x" "y" "z"\n"a 1" 0 1 1\n"b,1" 1 0 0\n"c" 1 1 0\n', ("a 1", "b,1", "c"), XYZ),
        (named("a 1", "b 0", "c 1").replace(",", "\t"), ("a 1", "b 0", "c 1"), None),
        (named("00", "01", "10"), ("00", "01", "10"), None),
        (named("#1", "#2", "#3"), ("#1", "#2", "#3"), None),
        ("name,x,y,z\n" + named("yes", "no", "maybe"), ("yes", "no", "maybe"), XYZ),
    ],
)
def test_layouts(read, text, names, points):
    table = read(text)
    assert table.rows.dtype == bool
    assert (table.rows.tolist(), table.names, table.points) == (ROWS, names, points)
    assert not table.phases


@pytest.mark.parametrize(
    ("text", "rows", "names", "points"),
    [
        ("0,1\n1,0\n", [[0, 1], [1, 0]], None, None),
        ("0\n1\n", [[0], [1]], None, None),
        ("0,1,2,3\n0,1,1,0\n1,1,0,0\n", [[0, 1, 1, 0], [1, 1, 0, 0]], None, (*COUNT, "3")),
        (",0,1,2\n0,0,1,1\n1,1,0,0\n", ROWS[:2], COUNT[:2], COUNT),
        ("x,y,z\n0,1,1\n1,0,0\n", ROWS[:2], None, XYZ),
        (",0,1\n0,0,1\n1,1,0\n2,1,1\n", [[0, 1], [1, 0], [1, 1]], COUNT, COUNT[:2]),
    ],
)
def test_small_tables(read, text, rows, names, points):
    table = read(text)
    assert (table.rows.tolist(), table.names, table.points) == (rows, names, points)


@pytest.mark.parametrize(
    ("text", "option", "shape"),
    [
        ("0,1\n1,0\n1,1\n", {"header": True}, (2, 2)),
        ("0,1\n1,0\n1,1\n", {"header": False}, (3, 2)),
        ("0,1,2\n" + PLAIN, {"header": True}, (3, 3)),
        ("x,yes,z\n" + PLAIN, {"header": True}, (3, 3)),
        (named(*COUNT), {"names": True}, (3, 3)),
        (named("a", "yes", "c"), {"names": True}, (3, 3)),
        (named("a", "yes", "no"), {"names": True}, (3, 3)),
        ("id,x,y\n0,1,1\n1,0,0\n", {"names": True}, (2, 2)),
        ("id,x,y\n0,1,1\n1,0,0\n", {"names": False}, (2, 3)),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, option, shape):
    [(name, value)] = option.items()
    with pytest.raises(ValueError, match=rf"--{'' if value else 'no-'}{name} \({name}={value}\)"):
        read(text)
    assert read(text, **option).rows.shape == shape


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        ("x,y\nu,v\n", "line 2, column 1: found no table"),
        ("0,1\n" + PLAIN, "line 1, column 3: rows have 3 cells, but this one has 2"),
        ("1\n" + PLAIN, "line 1, column 2: .* this one has 1"),
        ("011\n" + PLAIN, "line 1, column 2"),
        ("0;1;1\n" + PLAIN, "line 1, column 2"),
        ("d,1\n" + named(*ABC), "line 1, column 3"),
        ("d,1,0\n" + named(*ABC), "line 1, column 4"),
        ("w,x,y,z\n" + PLAIN, "line 1, column 4"),
        ("x,,z\n" + PLAIN, "line 1, column 2: the heading is empty"),
        ("T,F,T\n" + PLAIN, "line 1, column 1"),
        ("0.5,0.2,0.1\n" + PLAIN, "line 1, column 1"),
        (PLAIN + "\n0,1,1,0\n", "line 5, column 4"),
        (PLAIN + "0,,1\n", "line 4, column 2: .* not empty"),
        (named("a", "", "c"), "line 2, column 1: the concept's name is empty"),
        (named("a", '"b', "c"), "line 2, column 1: the quote"),
        (PLAIN + "1,-1,1\n", "line 4, column 2: '-1' is mixed with '0'"),
        ("1,-1\n-1,yes\n", "line 2, column 2: 'yes' is mixed"),
    ],
)
def test_errors_give_the_place(read, text, message):
    with pytest.raises(ValueError, match=f"table.csv: .*{message}"):
        read(text)


def test_options_never_drop_a_row(read):
    with pytest.raises(ValueError, match="line 1, column 1"):
        read("x,y,z\n" + PLAIN, header=False)
    with pytest.raises(ValueError, match="line 1, column 1"):
        read(named(*ABC), names=False)
    with pytest.raises(TypeError, match="header must be True, False or None"):
        read(PLAIN, header=0)


def test_other_encodings_are_refused(path):
    path.write_text(PLAIN, encoding="utf-16")
    with pytest.raises(ValueError, match="line 1 is not UTF-8"):
        read_table(path)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_LINES", "MAX_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(table_file, limit, 2)
    with pytest.raises(LimitError, match="over the limit of 2"):
        read(PLAIN)


@given(tables, st.sampled_from(" ,;\t"), st.booleans(), st.booleans())
def test_savetxt_round_trip(path, rows, separator, phases, header):
    points = tuple(f"x{i}" for i in range(rows.shape[1])) if header else None
    phases &= bool(rows.any())
    matrix = 1 - 2 * rows if phases else rows
    np.savetxt(path, matrix, delimiter=separator, header=separator.join(points or ()))
    table = read_table(path)
    assert (table.rows.tolist(), table.points, table.phases) == (rows.tolist(), points, phases)


@given(tables, st.sampled_from(" ,;\t"), st.text("ab1 ,;\"'é", max_size=6))
def test_csv_round_trip_keeps_any_names(path, rows, separator, stem):
    names = tuple(f"c{stem}{i}" for i in range(len(rows)))
    points = tuple(f"x{stem}{i}" for i in range(rows.shape[1]))
    with path.open("w", encoding="utf-8", newline="") as file:
        lines = [["", *points], *([name, *row] for name, row in zip(names, rows, strict=True))]
        csv.writer(file, delimiter=separator).writerows(lines)
    table = read_table(path)
    assert (table.rows.tolist(), table.names, table.points) == (rows.tolist(), names, points)


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("typo", ["O", "2", "11", "0.5", ""])
def test_one_wrong_cell_is_an_error_wherever_it_is(read, labelled, typo):
    for row, column in np.ndindex(3, 3):
        cells = [line.split(",") for line in (named(*ABC) if labelled else PLAIN).split()]
        cells[row][column + labelled] = typo
        with pytest.raises(ValueError, match=f"line {row + 1}, column {column + labelled + 1}:"):
            read("\n".join(map(",".join, cells)))
