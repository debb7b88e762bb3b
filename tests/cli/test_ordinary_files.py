"""Files as spreadsheets, data frames, terminals and word processors leave them."""

import csv
import io
import json
import re
import zipfile

import pytest

JOBS = [
    ["id", "submit", "runtime", "cores", "user", "account"],
    ["1", "0", "5400", "16", "ann", "7"],
    ["2", "30", "600.5", "1", "", "8"],
    ["3", "60", "12000", "1024", "bob", ""],
]
BILL = {("ann", "7"): 86400, (None, "8"): 600.5, ("bob", None): 12288000}
SACCT = [
    ["JobID", "User", "Start", "Elapsed", "AllocCPUS", "AllocTRES"],
    ["41", "ann", "2025-03-01T10:00:00", "01:00:00", "4", "cpu=4,mem=8G"],
    ["41.batch", "", "2025-03-01T10:00:00", "01:00:00", "4", "cpu=4,mem=8G"],
    ["42", "bob", "2025-03-14T10:00:00", "00:10:00", "2", "cpu=2,mem=8G"],
]
VOLUMES = [["id", "size_gb", "availability_zone"], ["a", "1024", ""], ["b", "2.5", "east"]]
TRANSFERS = [["src", "dst", "bytes", "start"], ["a", "b", "1500", "0"], ["b", "c", "2500", "0.5"]]
MATRIX = [["task", "new", "old"], ["t1", "21.5", "1033"], ["t2", "80", "12"], ["t3", "10.5", "20"]]


def written(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def is_number(cell):
    return re.fullmatch(r"\d+(\.\d+)?", cell)


def in_locale(rows, thousands):
    def shown(cell):
        if "." in cell:
            return cell.replace(".", ",")
        return f"{int(cell):,}".replace(",", thousands)

    return [[shown(cell) if is_number(cell) else cell for cell in row] for row in rows]


def from_pandas(rows):
    gaps = {column for row in rows for column, cell in enumerate(row) if not cell}
    floats = [[cell + ".0" * (column in gaps and cell.isdigit()) for column, cell in enumerate(row)] for row in rows]
    return written([["", "Unnamed: 0", *rows[0]]] + [[n, n, *row] for n, row in enumerate(floats[1:])])


def from_r(rows, corner):
    def shown(cell):
        return cell if is_number(cell) else f'"{cell}"' if cell else "NA"

    lines = [corner + ",".join(map(shown, rows[0]))]
    return "\n".join(lines + [f'"{n}",' + ",".join(map(shown, row)) for n, row in enumerate(rows[1:], 1)]) + "\n"


def padded(rows):
    widths = [max(map(len, column)) + 1 for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "".join(" ".join(map(str.rjust, row, widths)) + " \n" for row in rows)


def boxed(rows):
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join(["+----+---+", lines[0], "+----+---+", *lines[1:], "+----+---+"]) + "\n"


FORMS = {
    "german": lambda rows: "sep=;\r\n" + written(in_locale(rows, "."), delimiter=";"),
    "french": lambda rows: written(in_locale(rows, "\u202f"), delimiter=";"),
    "unicode text": lambda rows: written(rows, delimiter="\t").encode("utf-16"),
    "powershell": lambda rows: "#TYPE System.Object\r\n" + written(rows, quoting=csv.QUOTE_ALL),
    "pandas": from_pandas,
    "write.csv": lambda rows: from_r(rows, '"",'),
    "write.table": lambda rows: from_r(rows, ""),
    "terminal": lambda rows: "[ann@login1 ~]$ cat file\n" + written(rows) + "(base) ann@login1:~$ ",
    "padded": padded,
    "boxed": boxed,
    "web page": lambda rows: written([[cell + "\xa0" for cell in row] for row in rows]),
    "joined": lambda rows: "\ufeff" + written(rows[:2]) + "\ufeff" + written(rows[:1] + rows[2:]) + "\x1a",
}


def bill(gridwright, text, by="user,account"):
    rows = gridwright.json("usage", gridwright.write("jobs", text), "--by", by)["rows"]
    return {tuple(row[key] or None for key in by.split(",")): row["core_seconds"] for row in rows}


def inspected(gridwright, text, name="file"):
    return gridwright.json("inspect", gridwright.write(name, text))


@pytest.mark.parametrize("form", FORMS)
def test_every_table_takes_every_form(gridwright, form):
    save = FORMS[form]
    assert bill(gridwright, save(JOBS)) == BILL
    assert bill(gridwright, save(SACCT), "user,day") == {("ann", "2025-03-01"): 14400, ("bob", "2025-03-14"): 1200}
    volumes = inspected(gridwright, save(VOLUMES))
    assert (volumes["size_gb"], volumes["zones"]) == (1026.5, ["east"])
    transfers = inspected(gridwright, save(TRANSFERS))
    assert (transfers["bytes"], transfers["last_start"], transfers["nodes"]) == (4000, 0.5, ["a", "b", "c"])
    placed = gridwright.json("place", gridwright.write("costs", save(MATRIX)), "--method", "min-min")
    assert (placed["objective"], placed["names"]) == (32, ["t1", "t2", "t3"])


def test_headings_and_cells_may_have_units(gridwright):
    table = "Submit (ms),Run time [min],memory_gib,cores\n1740823200500,90,4,1\n1740823300000,0 days 01:00:00,512M,1\n"
    _, jobs = gridwright.simulate(gridwright.write("jobs.csv", table), "--cores", 2)
    assert [(job["submit"], job["runtime"], job["memory"]) for job in jobs] == [
        ("1740823200.5", "5400", "4096"),
        ("1740823300", "3600", "512"),
    ]
    assert inspected(gridwright, "id,size_gb\na,1TB\nb,512 MiB\nc,2G\n")["size_gb"] == 1026.5
    assert inspected(gridwright, "id,Size (TB)\na,2\n")["size_gb"] == 2048
    assert inspected(gridwright, "src,dst,Size (MB)\na,b,1.5\n")["bytes"] == 1.5e6
    assert inspected(gridwright, 'Load on Monday\n"","load","Time (h)"\n"1",0.5,0\n"2",1,2\n')["last_time"] == 7200


@pytest.mark.parametrize(
    "dates",
    [
        ("3/1/2025 10:00", "3/14/2025 2:00\u202fPM"),
        ("01/03/2025", "14/03/2025"),
        ("3/1/25 10:00", "3/14/25 10:00"),
        ("01.03.25 10:00", "14-Mar-25"),
        ("Sat Mar  1 10:00:00 2025", "Fri, 14 Mar 2025 10:00:00 GMT"),
    ],
)
def test_dates_as_programs_print_them(gridwright, dates):
    days = {("2025-03-01",): 60, ("2025-03-14",): 60}
    assert bill(gridwright, written([["submit", "runtime"], *([date, 60] for date in dates)]), "day") == days
    dump = [["JobID", "Start", "Elapsed", "NCPUS"], *([n, date, "00:01:00", 1] for n, date in enumerate(dates))]
    assert bill(gridwright, written(dump, delimiter=";"), "day") == days


def spreadsheet():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (spreadsheet(), "save a spreadsheet as CSV"),
        (written([*JOBS, ["Summe", "90", "18000.5", "1041", "", ""]]), "'Summe', holds totals"),
        ("user,submit,runtime\nann,0,60\nbob,5,40\nTotal,5,100\n", "'Total', holds totals"),
        (written([*JOBS, ["Total", "", "18000.5", "", "", ""]]), "file:5: 'Total' begins a row of totals"),
        ("id,submit,runtime\n1,0,60\n2,5,40\nAverage,2.5,50\nMax,5,60\n", "'Average', holds totals"),
        ("submit,runtime\n45717.333,60\n45718,60\n", "count of days"),
        ("submit,runtime\n45717,60\n45718,60\n", "count of days"),
        ("submit,runtime\n20250301,60\n20250314,60\n", "write them as 2025-03-01"),
        ("id,size_gb,arrival\na,1,45717.25\n", "count of days"),
        ("submit,start,end\n2025-03-01,45717.5,45717.6\n", "start is 45717.5"),
        ("submit,runtime\n1740823200000,60\n", "'submit (ms)'"),
        ("submit,runtime\n14/03/25,60\n", "workload.date_order"),
        ("submit,runtime (weekly)\n0,60\n", "'weekly' is no unit"),
        ("id;submit;runtime\n1.5;0;1,500\n", "workload.decimal_mark"),
        ("id,submit,runtime\n7,0,60\n7.batch,0,60\n", "step of a Slurm job"),
        ("JobID|Elapsed|NCPUS\n7.0|01:00:00|1\n", "every row is a job's step"),
        (padded(SACCT).replace("ann", "an+"), "file:3: sacct cut the User 'an+' short"),
        (padded(JOBS).replace("ann", "annabelle"), "file:3: this row does not line up"),
        ('{"pools": [{“name”: 1}]}', "curly quotes"),
        ("<platform version=“4.1”></platform>", "curly quotes"),
        ("[workload]\nfile = 'a'\n", "ends in .toml"),
        ("currency = “EUR”\n", "curly quotes"),
        ("[[rate]]\n\xa0core_hour = 1\n", "no-break space"),
        ("[[rate]]\ncore_hour = 0,012\n", "decimal point"),
        ("currency = EUR\n", "need quotes"),
        ('currency = "C:\\Users"\n', "backslash"),
    ],
)
def test_what_needs_a_guess_is_refused_with_its_cause(gridwright, text, words):
    assert words in gridwright.error("inspect", gridwright.write("file", text))


@pytest.mark.parametrize(
    "table",
    [
        "submit (s),runtime\n45717.5,60\n45718,40\n",
        "submit,runtime\n43200,60\n43260,40\n",
        "submit,start,end,runtime\n45717.5,45718,45818,100\n",
        "user,submit,runtime\nann,0,60\ntotal,5,40\n",
        "user,submit,runtime\nann,0,100\nsuma,5,0\n",
        "user,submit,runtime\nsuma,0,50\nsuma,5,50\n",
        "name,submit,runtime\nfirst,0,60\n$ make,5,40\n",
        "name;submit;runtime\nfirst;0;60\nann@home > backup;5;40\n",
        "submit;runtime\n0;60.750\n5;39.25",
    ],
)
def test_tables_that_only_resemble_those_are_read(gridwright, table):
    assert sum(bill(gridwright, table, "user").values()) == 100


def test_differences_of_dates_from_a_spreadsheet_need_their_unit(gridwright):
    rows = "2025-03-01 08:00,0.041666667\n2025-03-01 09:00,1.5\n"
    assert "'runtime (days)'" in gridwright.error("usage", gridwright.write("jobs.csv", "submit,runtime\n" + rows))
    total = gridwright.json("usage", gridwright.write("jobs.csv", "submit,runtime (days)\n" + rows))["total"]
    assert total["wall_seconds"] == pytest.approx(37 * 3600)
    measured = "submit,runtime\n2025-03-01 08:00,0.125\n2025-03-01 09:00,1.5\n"
    assert gridwright.json("usage", gridwright.write("jobs.csv", measured))["total"]["wall_seconds"] == 1.625


@pytest.mark.parametrize("command", ["usage", "simulate"])
def test_a_message_names_a_file_as_it_was_typed(gridwright, command):
    name = gridwright.write("logs/jobs.csv", "submit,runtime\n0,long\n")
    for path in (name, gridwright.folder / name):
        assert gridwright.error(command, path).startswith(f"gridwright: {path}:2: ")


def test_a_result_is_never_taken_for_counts_of_days(gridwright):
    gridwright.simulate(gridwright.write("jobs.csv", "id,submit_s,runtime\ntotal1,45717.5,1\n"), "--cores", 1)
    assert gridwright.json("usage", "out")["total"]["core_seconds"] == 1
    gridwright.run("report", "out", "--out", "page.html")


def test_a_result_and_its_baseline_are_read_as_written(gridwright):
    jobs = gridwright.write("jobs.csv", "submit_s,runtime,account\n45717.5,1,2.0\n45718.5,1,other\n")
    gridwright.simulate(
        jobs, "--cores", 1, "--filter", "runtime = 1 and submit < 45718", "--set", "cores=2", "--seeds", 2
    )
    assert gridwright.json("usage", "out", "--by", "account")["rows"][0]["account"] == "2.0"
    gridwright.run("report", "out", "--out", "page.html")
    assert gridwright.run("export", "out", "--as", "swf", "--out", "-").stdout.startswith("; Version")


def test_a_step_that_a_spreadsheet_made_a_number_stays_a_step(gridwright):
    dump = "JobID,User,Elapsed,NCPUS\n" + "".join(f"{n},ann,0:01:00,2\n{n},,0:00:50,2\n" for n in range(1, 20_001))
    assert bill(gridwright, dump, "user") == {("ann",): 20_000 * 120}


@pytest.mark.parametrize("row", ["Gesamt,112,1065", "Average,37.3,355"])
def test_the_margins_of_a_matrix_are_no_tasks(gridwright, row):
    assert "not part of the matrix" in gridwright.error("place", gridwright.write("costs", written(MATRIX) + row))


@pytest.mark.parametrize(
    "text", ["2 2\n1,5 9\n9 2\n", "2,2\n1.5,9\n9,2\n", "# times\n2;2\n1,5;9\n9;2\n", "2\xa02\n1.5 9 9 2"]
)
def test_bare_numbers_from_a_spreadsheet(gridwright, text):
    placed = gridwright.json("place", gridwright.write("times", text), "--as", "etc", "--method", "min-min")
    assert (placed["objective"], placed["assignment"]) == (2, [0, 1])


@pytest.mark.parametrize("name", ["maui/maui.cfg", "maui/resource.trace", "slurm/slurm.conf", "slurm/associations.cfg"])
def test_configurations_copied_from_a_terminal_or_a_page(gridwright, name):
    text = (gridwright.root / "examples" / name).read_text()
    pasted = "root@head:/etc# cat file\n" + text.replace(" ", "\xa0") + "root@head:/etc# "
    assert inspected(gridwright, pasted) == inspected(gridwright, "\n" + text)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("volumes/requests.csv", {"format": "volumes", "volumes": 25, "types": ["bulk", "fast"]}),
        ("volumes/pools.json", {"format": "storage pools", "pools": 6, "capacity_gb": 36000}),
        ("volumes/volume-types.json", {"format": "volume types", "names": ["bulk", "fast"]}),
        ("volumes/zones.json", {"format": "zones", "zones": ["east", "west"]}),
        ("volumes/items.bpp", {"format": "bin packing", "items": 12}),
        ("usage/rates.toml", {"format": "rates and allocations", "currency": "EUR", "rates": 3}),
        ("network/dumbbell.csv", {"format": "transfers", "bytes": 220e6}),
        ("network/line-state.txt", {"format": "trace", "steps": 2, "last_time": 4200}),
        ("placement/tasks.csv", {"format": "matrix", "rows": 24, "column_labels": ["new", "old", "gpu"]}),
        ("placement/stone.json", {"format": "allocation problem", "modules": 6, "processors": 2}),
        ("placement/heft.json", {"format": "workflow", "tasks": 10, "edges": 15}),
        ("placement/processors.json", {"format": "processors", "processors": 4}),
        ("placement/grid.graph", {"format": "METIS graph", "vertices": 64, "edges": 112}),
        ("data/optorsim/grid.conf", {"format": "OptorSim grid", "sites": 5, "computing": 3}),
    ],
)
def test_inspect_knows_each_kind_of_file(gridwright, name, expected):
    path = gridwright.root / "examples" / name
    for facts in (gridwright.json("inspect", path), gridwright.json("inspect", "-", input=path.read_text())):
        assert {key: facts[key] for key in expected} == expected


def test_inspect_knows_what_gridwright_writes(gridwright):
    heft = ["place", gridwright.root / "examples/placement/heft.json", "--method", "heft"]
    for plan in (gridwright.run(*heft, "--format", "csv").stdout, json.dumps(gridwright.json(*heft))):
        facts = inspected(gridwright, plan)
        assert (facts["format"], facts["tasks"], facts["objective"]) == ("plan", 10, 80)
    assert inspected(gridwright, "actor,operations\nmaster,5\nmaster,7\n")["operations"] == 12
    wide = "2 20\n" + ("1 " * 20 + "\n") * 2
    assert inspected(gridwright, wide)["format"] == "ETC matrix"


def test_a_file_for_another_command_is_named_as_such(gridwright):
    assert "--pools" in gridwright.error("usage", gridwright.root / "examples/volumes/requests.csv")
    assert "--config" in gridwright.error("usage", gridwright.root / "examples/slurm/slurm.conf")
    assert "with --pools" in gridwright.error("place", gridwright.root / "examples/volumes/pools.json")
    assert "r.csv:3: this row has 2 cells" in gridwright.error(
        "inspect", gridwright.write("r.csv", "t,a,b\nx,1,2\ny,3\n")
    )
    assert "workload.transfers" in gridwright.error("simulate", gridwright.write("flows.csv", written(TRANSFERS)))
