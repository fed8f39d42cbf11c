import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from qlearn_circuits.files import table_cells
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
    monkeypatch.setattr(table_cells, limit, 2)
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


MARKS = "name,x,y,z\na,,X,X\nb,X,,\nc,X,x,\n"
BARS = (
    "| name | x | y | z |\n|:--|---|--:|-|\n| **a** | 0 | 1 | 1 |\n|b|1|0|0|\n| `c` | 1 | 1 | 0 |\n"
)


@pytest.mark.parametrize(
    ("text", "names", "points"),
    [
        ("011\n100\n110\n", None, None),
        ("Three ships\n\n011\n100\n110\n", None, None),
        (".XX\nX..\nXX.\n", None, None),
        ("a 011\nb 100\nc 110\n", ABC, None),
        ("011,a\n100,b\n110,c\n", ABC, None),
        ("name;x\n0;011\n1;100\n2;110\n", COUNT, ("x0", "x1", "x2")),
        (str(np.array(ROWS)), None, None),
        (str(np.array(ROWS, float)), None, None),
        (repr(np.array(ROWS, bool)), None, None),
        (">>> table\n" + repr(np.array(ROWS, np.int8)), None, None),
        ("In [3]: table\nOut[3]:\n" + repr(np.array(ROWS)), None, None),
        (np.array2string(np.array(ROWS), max_line_width=7), None, None),
        (f"rows = {ROWS}", None, None),
        ("sage: print(M)\n[0 1 1]\n[1 0 0]\n[1 1 0]\n", None, None),
        ("[0|1 1]\n[-+---]\n[1|0 0]\n[1|1 0]\n", None, None),
        ("{{0, 1, 1}, {1, 0, 0},\n {1, 1, 0}}", None, None),
        ("M = [0 1 1; 1 0 0\n 1 1 0];", None, None),
        (named("[0]", "[1]", "{2}"), ("[0]", "[1]", "{2}"), None),
        (BARS, ABC, XYZ),
        (f"## Ships\n\nThey are:\n\n{BARS}\nThat is all.\n", ABC, XYZ),
        ("x | y | z\n--|--|--\n" + PLAIN.replace(",", " | "), None, XYZ),
        (BARS.replace("0", " ").replace("1", "✓"), ABC, XYZ),
        (MARKS, ABC, XYZ),
        (MARKS.replace("X", "Y").replace("c,Y,x", "c,Y,y").replace(",", "\t"), ABC, XYZ),
        ("Ships,,,\n,,,\n" + MARKS.replace("b,X,,", "b,X") + ",,,\n", ABC, XYZ),
        (MARKS.partition("\n")[2], ABC, None),
        (",X,X\nX,,\nX,X,\n", None, None),
        ("00,,X,X\n01,X,,\n10,X,X,\n", ("00", "01", "10"), None),
        (". * *\n* . .\n* * .\n", None, None),
        ("x,y,z\nN,Y,Y\ny,n,n\nY,Y,N\n", None, XYZ),
        ("F T T\nT F F\nT T F\n", None, None),
        ("0,1,1,a\n1,0,0,b\n1,1,0,c\n", ABC, None),
        ("x,y,z,ship\n0,1,1,a\n1,0,0,b\n1,1,0,c\n", ABC, XYZ),
        ("x,y,z,id\n0,1,1,0\n1,0,0,1\n1,1,0,2\n", COUNT, XYZ),
        (",,,\n,0,1,1\n,1,0,0\n,1,1,0\n", None, None),
        (named("a", "b", "a"), ("a (line 1)", "b", "a (line 3)"), None),
    ],
)
def test_published_and_printed_forms(read, text, names, points):
    table = read(text)
    assert (table.rows.tolist(), table.names, table.points) == (ROWS, names, points)
    assert not table.phases


@pytest.mark.parametrize(
    "text",
    [
        "+--\n-++\n--+\n",
        "+ − −\n− + +\n− − +\n",
        "1 - -\n- 1 1\n- - 1\n",
        "[ 1 -1 -1]\n[-1  1  1]\n[-1 -1  1]\n",
        str(1 - 2.0 * np.array(ROWS)),
    ],
)
def test_signs_are_phases(read, text):
    table = read(text)
    assert (table.rows.tolist(), table.phases) == (ROWS, True)


def test_a_concept_with_no_marks_is_kept(read):
    assert read("name,u,v\nnone,,\nall,X,X\nno,,\n").rows.sum(axis=1).tolist() == [0, 2, 0]
    assert read("none,,\nall,X,X\nleft,X,\n", header=False).names == ("none", "all", "left")
    assert read("name,u,v\nnone,,\nleft,X,\n").rows.tolist() == [[0, 0], [1, 0]]


def test_blocks_of_bits_are_names_or_values_as_the_user_says(read):
    text = "00 011\n01 100\n10 110\n"
    with pytest.raises(ValueError, match=r"--names .* or --no-names"):
        read(text)
    assert read(text, names=True).rows.tolist() == ROWS
    assert read(text, names=False).rows[:, 2:].tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "M =\n\n Columns 1 through 2\n\n 1 0\n 0 1\n\n Column 3\n\n 1\n 1\n",
            "columns are wrapped",
        ),
        (str(np.eye(40, dtype=int)), "printed with part of it left out"),
        (repr(np.eye(400, 3, dtype=int)), "printed with part of it left out"),
        ("0O1\n100\n110\n", "line 1, column 2"),
        ("011\n10\n110\n", "line 2, column 3"),
        ("+-\n+--\n-++\n", "line 1, column 3"),
        ("[[0 1 1]\n [1 0]\n [1 1 0]]", "line 2, column 3"),
        (BARS + "d 1 1 1\n", "line 6: this row has no bars"),
        (MARKS + "d,?,,X\n", "line 5, column 2: a cell must be X or empty, not '\\?'"),
        (MARKS + "d,X,X,X,X\n", "line 1, column 5: the heading is empty"),
        (MARKS + "From a book\n", "line 5, column 2"),
        ("none,,\nall,X,X\nleft,X,\n", "line 1, column 1: this may be a title"),
        ("X,X\n,\nX,\n", "line 2, column 1: this may be an empty line"),
        ("name,u,v\n,X,\n,,X\n", "line 2, column 1: the concept's name is empty"),
        ("a X X\nb X\nc X .\n", "line 2, column 3"),
        ("a X   X\nb   X X\nc X X\n", "spaces cannot show which cells are empty"),
        ("Y,N,Y\nN,,Y\nN,N,Y\n", "line 2, column 2: a cell must be Y or N"),
        ("Y,N\n?,Y\n?,N\nN,N\n", "line 2, column 1"),
    ],
)
def test_published_forms_with_a_fault(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "advice", "ignore"),
    [
        ("a,0,1,1,4\nb,1,0,0,2\nc,1,1,0,0\n", "column 5 with --ignore 5", "5"),
        ("a,0,4,1,1\nb,1,0,0,0\nc,1,2,1,0\n", "column 3 with --ignore 3", 3),
        ("0,1,1,7\n1,0,0,8\n1,1,0,9\n", "column 4 with --ignore 4", [4]),
        ("0,1,1,cat\n1,0,0,cat\n1,1,0,hen\n", "column 4 with --ignore 4", [4]),
        ("a,0,1,1,4\nb,1,0,0,1\nc,1,1,0,0\n", "column 5 with --ignore 5", 5),
        (
            "ship,x,no. of masts,y,z,notes\na,0,3,1,1\nb,1,2,0,0,sunk in 1912\nc,1,0,1,0\n",
            r"column 3 \(no. of masts\) and column 6 \(notes\) with --ignore 'no. of masts' --ig",
            ["no. of masts", "notes"],
        ),
        ("id,name,x,y,z\n" + named("7,a", "8,b", "9,c"), "--ignore name", "id"),
    ],
)
def test_a_column_of_counts_or_notes_is_named_and_can_be_left_out(read, text, advice, ignore):
    with pytest.raises(ValueError, match=f"a cell must be 0/1.*{advice}"):
        read(text)
    assert read(text, ignore=ignore).rows.tolist() == ROWS


def test_columns_of_answers_and_weights(read):
    text = "name;kind;x;y;z;share\na;odd;0;1;1;1/2\nb;1;1;0;0;25%\nc;odd;1;1;0;0,25\n"
    for answers, prior in (("kind", "share"), (2, "6")):
        table = read(text, answers=answers, prior=prior)
        assert (table.rows.tolist(), table.names, table.points) == (ROWS, ABC, XYZ)
        assert (table.answers, table.prior.tolist()) == (("odd", "1", "odd"), [0.5, 0.25, 0.25])
    table = read("x,y,z\n" + PLAIN, answers="z", prior="x")
    assert (table.points, table.answers, table.prior[2]) == (("y",), ("1", "0", "0"), 0.5)


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        ("1", {"ignore": "w"}, "no column 'w'; give a number from 1 to 3, or a heading: 'x', 'y'"),
        ("1", {"ignore": 0}, "no column 0"),
        ("1", {"ignore": [1, 2, 3]}, "no values"),
        ("1", {"sheet": "One"}, "only a workbook has sheets"),
        ("-2", {"prior": "z"}, "line 4, column 3: a weight must be"),
        ("nan", {"prior": "z"}, "line 4, column 3: a weight must be"),
        ('"1,200"', {"prior": "z"}, "thousands or decimals"),
        ("0", {"prior": "z"}, "every weight in this column is 0"),
    ],
)
def test_bad_columns(read, last, options, message):
    with pytest.raises(ValueError, match=message):
        read(f"x,y,z\n0,1,0\n1,0,0\n1,1,{last}\n", **options)


def test_columns_in_another_case_or_in_a_list(read):
    text = "NAME,x,X,LEGS,AGE\na,0,1,4,7\nb,1,0,2,9\n"
    assert read(text, ignore=["legs", "age", "X"]).points == ("x",)
    assert read(text, ignore="4,5").points == ("x", "X")


def test_a_row_whose_counts_happen_to_rise_is_not_taken_for_a_header(read):
    text = "a,0,1,4,7\nb,1,0,2,9\nc,1,1,6,3\n"
    with pytest.raises(ValueError, match="may name two points, or be a concept"):
        read(text, ignore=[4, 5])
    assert read(text, ignore=[4, 5], header=False).names == ABC


def test_a_point_among_decimal_commas_is_not_guessed_at(read):
    with pytest.raises(ValueError, match=r"line 3, column 4: the point in '1\.200'"):
        read("name;x;y;seen\na;0;1;1,5\nb;1;0;1.200\n", prior="seen")
    assert read("name;x;y;seen\na;0;1;0.4\nb;1;0;1.200\n", prior="seen").prior[0] == 0.25


def save_workbook(path, sheets, corner=(1, 1)):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, column in np.ndindex(len(rows), len(rows[0])):
            sheet.cell(row + corner[0], column + corner[1], rows[row][column])
    book.save(path)
    return path


@pytest.mark.parametrize("corner", [(1, 1), (3, 2)])
@pytest.mark.parametrize("spelling", [(0, 1), (False, True), ("0", "1"), (None, "x")])
def test_workbooks(tmp_path, corner, spelling):
    body = [[name, *(spelling[v] for v in row)] for name, row in zip(ABC, ROWS, strict=True)]
    path = save_workbook(
        tmp_path / "T.XLSX", {"Notes": [["Ships"]], "One": [[None, 0, 1, 2], *body]}, corner
    )
    table = read_table(path)
    assert (table.rows.tolist(), table.names, table.points) == (ROWS, ABC, COUNT)


def test_a_workbook_with_several_sheets_asks_which(tmp_path):
    path = save_workbook(tmp_path / "t.xlsx", {"Bad": [[0, 1], [1, 7]], "Good": ROWS}, (2, 3))
    with pytest.raises(ValueError, match=r"--sheet .*'Bad', 'Good'"):
        read_table(path)
    with pytest.raises(ValueError, match=r"line 3, column 4: .* --ignore 4"):
        read_table(path, sheet="Bad")
    assert read_table(path, sheet="Good").rows.tolist() == ROWS
    assert read_table(path, sheet="Good", ignore=3).rows.tolist() == [row[1:] for row in ROWS]


@given(
    arrays(bool, st.tuples(st.integers(2, 5), st.integers(1, 4))),
    st.sampled_from([bool, np.uint8, ">i4", float, complex]),
)
def test_numpy_files(tmp_path, rows, dtype):
    np.save(tmp_path / "t.npy", np.asfortranarray(rows.astype(dtype)))
    assert read_table(tmp_path / "t.npy").rows.tolist() == rows.tolist()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones(3), r"not the shape \(3,\)"),
        (np.ones((0, 3)), "no table"),
        (np.array([[0, 1], [1, None]]), "cannot be read as a NumPy array"),
        (np.array([[0, 1], [1, np.nan]]), "line 2, column 2"),
        (np.array([[2, 3, 4], [0, 1, 1], [1, 0, 1]]), "line 1, column 1"),
        (np.array([[2, 0, 1], [3, 1, 1], [4, 0, 0]]), "line 1, column 1"),
    ],
)
def test_bad_numpy_files(tmp_path, array, message):
    np.save(tmp_path / "t.npy", array)
    with pytest.raises(ValueError, match=message):
        read_table(tmp_path / "t.npy")


@pytest.mark.parametrize("content", ["", PLAIN])
@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.ods", "t.npy"])
def test_text_under_a_binary_extension(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match="cannot be read as a"):
        read_table(tmp_path / name)


def test_the_index_of_a_printed_frame_is_no_point(read):
    table = read("   x  y  z\n0  1  0  1\n1  0  1  1\n")
    assert (table.rows.tolist(), table.points) == ([[1, 0, 1], [0, 1, 1]], XYZ)
    assert read("Just two ships\n0 1 0 1\n1 0 1 1\n").rows.shape == (2, 4)
    assert read("   0  1  2\n0  0  1  1\n1  1  0  0\n2  1  1  0\n").rows.tolist() == ROWS


@pytest.mark.parametrize("no", ["0", "-1"])
def test_signs_beside_numbers_are_names(read, no):
    rows = [[1, 0], [0, 0]] if no == "0" else [[0, 1], [1, 1]]
    table = read(f"name,+,-\nu,1,{no}\nv,{no},{no}\n")
    assert (table.rows.tolist(), table.points) == (rows, ("+", "-"))
    table = read(f"+,1,{no}\n-,{no},{no}\n")
    assert (table.rows.tolist(), table.names) == (rows, ("+", "-"))
