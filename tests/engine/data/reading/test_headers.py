import io
import zipfile

import openpyxl
import pytest

from tests.engine.data.reading.test_text import cells, read

BODY = "a,1.5,2,3,4\nb,5,6.5,7,8\nc,9,10,11,12\n"


@pytest.mark.parametrize("title", ["", "Yields\n", "Yields,,,,\n,,,,(tonnes)\n\n"])
@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("k,A,,B,\n,x,y,x,y", "k|A x|A y|B x|B y"),
        (",A,,B,\nk,w,x,y,z", "k|A w|A x|B y|B z"),
        ("k,A,A,B,B\nk,x,y,x,y", "k|A x|A y|B x|B y"),
        ("k,2022,2022,2023,2023\nk,x,y,x,y", "k|2022 x|2022 y|2023 x|2023 y"),
        ("k,2022,,2023,\n,x,y,x,y", "k|2022 x|2022 y|2023 x|2023 y"),
        ("k,A,,B,\n,2022,2023,2022,2023", "k|A 2022|A 2023|B 2022|B 2023"),
        (",A,,,\nk,2020,2021,2022,2023", "k|A 2020|A 2021|A 2022|A 2023"),
        ("k,n,A,,\n,,x,y,z", "k|n|A x|A y|A z"),
        ("k,2023,,,\n,A,,B,\n,x,y,x,y", "k|2023 A x|2023 A y|2023 B x|2023 B y"),
        ("k,A,A,B,B\nk,x,y,x,y\nk,t,t,t,t", "k|A x t|A y t|B x t|B y t"),
        ("k,w,x,y,z", "k|w|x|y|z"),
        ("Station,Seoul,,,\nk,w,x,y,z", "k|w|x|y|z"),
        (",,Harvest,,\nk,w,x,y,z", "k|w|x|y|z"),
        ("k,w,x,y,z\n,kg,kg,cm,cm", "k|w|x|y|z"),
    ],
)
def test_headers(title, header, names):
    reading = read(text := f"{title}{header}\n{BODY}")
    assert "|".join(cells(reading)) == names
    assert cells(reading)["k"] == ["a", "b", "c"]
    assert cells(read(text, **reading.used.flat())) == cells(reading)


@pytest.mark.parametrize("header", ["k,A,,B,", "k,A,A,B,B", "k,w,x,y,z"])
@pytest.mark.parametrize(
    "first", ["z,1999,2005,1950,2010", "z,NA,?,-,.", "z,oops,1,2,3", ",1,2,3,4", "k,1,2,3,4"]
)
def test_a_first_row_of_data_is_kept(header, first):
    assert len(read(f"{header}\n{first}\n{BODY}").table) == 4


def test_months_and_a_named_index():
    assert list(cells(read("k,2024.01,2024.02\na,1,2\nb,3,4\n"))) == ["k", "2024.01", "2024.02"]
    assert cells(read(",A,A\n,x,y\ni,,\n0,1,2\n")) == {"i": [0], "A x": [1], "A y": [2]}


def test_header_rows_can_be_given():
    assert list(cells(read("k,A,\n,x,y\na,b,c\n", header="1-2"))) == ["k", "A x", "A y"]


def test_merged_cells():
    book = openpyxl.Workbook()
    rows = [["Trial"], ["site", "Name", None, "n"], [None, "first", "last"], ["A", "a", "b", 1]]
    for row in [[], *rows, [None, "c", None, 2], ["B", "d", "e", 3], ["Source: a survey"]]:
        book.active.append([None, *row])
    for area in ("B2:E2", "B3:B4", "C3:D3", "E3:E4", "B5:B6", "C6:D6", "B8:E8"):
        book.active.merge_cells(area)
    book.save(file := io.BytesIO())
    assert cells(read(file.getvalue(), ".xlsx")) == {
        "site": ["A", "A", "B"],
        "Name first": ["a", "c", "d"],
        "Name last": ["b", "c", "e"],
        "n": [1, 2, 3],
    }


def test_merged_cells_in_ods():
    def cell(text, more=""):
        start = f'<table:table-cell office:value-type="string" {more}>'
        return f"{start}<text:p>{text}</text:p></table:table-cell>"

    rows = [cell("k") + cell("n"), cell("A", 'table:number-rows-spanned="2"') + cell(1)]
    rows += ["<table:covered-table-cell/>" + cell(2), "<table:table-cell/>" + cell(3)]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="s">{table}</table:table>'
            "</office:document-content>",
        )
    assert cells(read(file.getvalue(), ".ods")) == {"k": ["A", "A", None], "n": [1, 2, 3]}


def test_orange_declarations():
    text = "x\tsize\tgroup\tname\nc\tlow very\\ high mid\td\tstring\n\tclass\ti\tmeta\n"
    table = read(text + "1.5\tmid\t10\t7\n2\tlow\t2\t8\n?\tvery high\t2\t9\n", ".tab").table
    levels = [variable.levels for variable in table.variables]
    assert levels == [None, ("low", "very high", "mid"), ("2", "10"), ("7", "8", "9")]
    assert (table.declared_response, table.declared_ignored) == ("size", {"group", "name"})
    assert cells(read("x,y\ncontinuous,discrete\n,\n1,a\n")) == {"x": [1], "y": ["a"]}
    assert len(read("x,y\nc,d\nm,c\nd,d\n").table) == 3
