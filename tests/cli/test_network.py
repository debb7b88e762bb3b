"""Platforms, routes and flows."""

import csv

import pytest

HOSTS = 'host = [{ name = "a" }, { name = "b" }, { name = "c" }]\n'
AB = '{ name = "ab", from = "a", to = "b", bandwidth = 100'
DETOUR = '{ from = "a", to = "c", bandwidth = 50 }, { from = "c", to = "b", bandwidth = 50 }'


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def scenario(gridwright, platform, transfers="a,b,1000,0\n", network=""):
    gridwright.write("t.csv", "src,dst,bytes,start\n" + transfers)
    text = f'[workload]\ntransfers = "t.csv"\n[network]\nmodel = "cm02"\n{network}\n[platform]\n{platform}\n'
    return gridwright.write("s.toml", text)


def ends(gridwright, *arguments):
    gridwright.simulate(*arguments)
    return [float(row["end"]) if row["end"] else None for row in gridwright.rows("out/transfers.csv")]


def route(gridwright, file, source, destination):
    return [hop["link"] for hop in gridwright.json("inspect", file, "--route", f"{source},{destination}")["route"]]


@pytest.mark.parametrize("model", ["cm02", "lv08"])
@pytest.mark.parametrize("case", ["small", "backbone", "fat_tree", "g5k", "traces", "mixed"])
def test_finish_times_are_simgrids(gridwright, reference, case, model):
    folder = reference / "network/cases" / case
    platform = reference / "network/platforms" / (folder / "platform.txt").read_text().strip()
    computes = "".join(
        f"{i},{row['start']},{row['flops']},{row['host']}\n" for i, row in enumerate(table(folder / "computes.csv"))
    )
    gridwright.write("jobs.csv", "id,submit,work,host\n" + computes)
    gridwright.write(
        "s.toml",
        f'workload = {{ file = "jobs.csv", transfers = "{folder}/transfers.csv" }}\n'
        f'platform.file = "{platform}"\nnetwork.model = "{model}"\n',
    )
    transfers = ends(gridwright, "s.toml")
    jobs = {int(job["id"]): float(job["end"]) for job in gridwright.rows("out/jobs.csv")}
    expected = table(folder / f"finish_{model}.csv")
    assert len(expected) == len(transfers) + len(jobs)
    for row in expected:
        end = (transfers if row["kind"] == "transfer" else jobs)[int(row["row"])]
        assert end == pytest.approx(float(row["finish"]), rel=1e-6, abs=1e-6), row


def test_simgrids_example_platforms_are_read(gridwright, reference):
    hosts = {
        path.stem: gridwright.json("inspect", path)["hosts"] for path in (reference / "network/platforms").glob("*.xml")
    }
    assert (hosts["cluster_crossbar"], hosts["cluster_multi"], hosts["cluster_torus"], hosts["g5k"]) == (
        65536,
        24,
        12,
        1528,
    )


def test_one_flow_follows_the_formula_of_lv08(gridwright):
    file = scenario(
        gridwright, HOSTS + 'link = [{ from = "a", to = "b", bandwidth = "1MB/s", latency = "10ms" }]', "a,b,1MB,2\n"
    )
    assert ends(gridwright, file, "--set", "network.model=lv08") == pytest.approx([2 + 13.01 * 0.01 + 1.05 / 0.97])


@pytest.mark.parametrize(
    ("sharing", "expected"), [("shared", [30, 30, 30]), ("split-duplex", [20, 20, 10]), ("fat-pipe", [10, 10, 10])]
)
def test_links_are_shared_as_declared(gridwright, sharing, expected):
    file = scenario(
        gridwright, HOSTS + f'link = [{AB}, sharing = "{sharing}" }}]', "a,b,1000,0\na,b,1000,0\nb,a,1000,0\n"
    )
    assert ends(gridwright, file) == pytest.approx(expected)


def test_results_keep_the_order_of_the_input_and_give_each_links_load(gridwright):
    file = scenario(gridwright, HOSTS + f"link = [{AB} }}]", "a,b,400,12\nb,a,800,0\n", "load_intervals = 5")
    assert ends(gridwright, file) == pytest.approx([16, 8])
    loads = [[float(row[key]) for key in ("start", "end", "utilization")] for row in gridwright.rows("out/links.csv")]
    assert loads == [[0, 4, 1], [4, 8, 1], [12, 16, 1]]


def test_one_interval_gives_each_links_total(gridwright):
    gridwright.simulate(
        scenario(gridwright, HOSTS + f"link = [{AB} }}]", "a,b,400,12\nb,a,800,0\n", "load_intervals = 1")
    )
    assert [float(row["bytes"]) for row in gridwright.rows("out/links.csv")] == pytest.approx([1200])


def test_transfers_may_have_dates_if_the_jobs_do(gridwright):
    file = scenario(gridwright, HOSTS + f"link = [{AB} }}]", "a,b,1000,2025-03-01 14:00\n")
    dated = gridwright.write("dated.csv", "submit,runtime,host\n2025-03-01 13:00,5,a\n")
    assert ends(gridwright, file) == ends(gridwright, file, dated) == [1740837610]
    plain = gridwright.write("plain.csv", "submit,runtime,host\n0,5,a\n")
    assert "no calendar" in gridwright.error("simulate", file, plain)


def test_a_listed_route_comes_before_the_shortest(gridwright):
    others = '{ name = "x", bandwidth = 1, sharing = "split-duplex" }, { name = "y", bandwidth = 1 }'
    links = f"link = [{AB} }}, {others}]\n"
    file = scenario(gridwright, HOSTS + links + 'route = [{ from = "a", to = "b", links = ["x", "y"] }]')
    assert (route(gridwright, file, "a", "b"), route(gridwright, file, "b", "a")) == (["x_UP", "y"], ["y", "x_DOWN"])


@pytest.mark.parametrize(
    ("cluster", "destination", "links"),
    [
        ("hosts = 4, backbone_bandwidth = 1", "n-3", ["n_link_0_UP", "n_backbone", "n_link_3_DOWN"]),
        ('topology = "tree", children = [2, 2]', "n-1", ["n_link_0_UP", "n_link_1_DOWN"]),
        (
            'topology = "tree", children = [2, 2]',
            "n-2",
            ["n_link_0_UP", "n_link_4_UP", "n_link_5_DOWN", "n_link_2_DOWN"],
        ),
        ('topology = "tree", children = [2, 2]', "a", ["n_link_0_UP", "n_link_4_UP", "out"]),
        ('topology = "torus", dimensions = [4, 3]', "n-7", ["n_link_6_DOWN", "n_link_7_UP"]),
    ],
)
def test_routes_of_clusters_are_computed(gridwright, cluster, destination, links):
    text = f'cluster = [{{ name = "n", bandwidth = 1, {cluster} }}]\n'
    text += 'link = [{ name = "out", from = "n", to = "a", bandwidth = 1 }]'
    assert route(gridwright, gridwright.write("p.toml", f"[platform]\n{HOSTS}{text}"), "n-0", destination) == links


def test_a_full_fat_tree_carries_a_shift_without_contention(gridwright):
    example = gridwright.root / "examples/network/fat-tree.toml"
    assert ends(gridwright, example) == pytest.approx([1.6 + 2e-5] * 16)
    assert ends(gridwright, example, "--set", "platform.cluster.n.parents=1,4") == pytest.approx([0.8 + 2e-5] * 16)


@pytest.mark.parametrize(("on_failure", "expected"), [("fail", [None, None, 31]), ("reroute", [17, 8, 31])])
def test_a_failed_link_fails_or_reroutes_its_flows(gridwright, on_failure, expected):
    gridwright.write("state.txt", "4 0\n20 1\n")
    platform = HOSTS + f'link = [{AB}, state_trace = "state.txt" }}, {DETOUR}]'
    file = scenario(gridwright, platform, "a,b,1000,0\na,b,50,6\na,b,100,30\n", f'on_failure = "{on_failure}"')
    assert ends(gridwright, file) == pytest.approx(expected)


def test_background_traffic_takes_its_share(gridwright):
    # Poisson flows that fill half of a link leave a long flow the other half, as in processor sharing.
    background = 'background = [{ from = "a", to = "b", interval = "exponential(1)", bytes = "exponential(50)" }]'
    file = scenario(gridwright, HOSTS + f"link = [{AB} }}]", "a,b,1e6,0\n", background)
    assert ends(gridwright, file) == pytest.approx([20000], rel=0.03)


@pytest.mark.parametrize("broker", ["", "[broker]"])
def test_jobs_stage_their_data_and_try_again_if_the_link_fails(gridwright, broker):
    gridwright.write("state.txt", "4 0\n20 1\n")
    gridwright.write("jobs.csv", "submit,runtime,input,output\n0,5,1000,200\n")
    text = (
        'workload.file = "jobs.csv"\nnetwork = { model = "cm02", home = "a" }\nsite = [{ name = "b", nodes = [{}] }]\n'
        f'[platform]\nrouter = [{{ name = "a" }}]\nlink = [{AB}, state_trace = "state.txt" }}]\n{broker}'
    )
    summary, [job] = gridwright.simulate(gridwright.write("s.toml", text))
    again = 60 if broker else 64
    assert (float(job["start"]), summary["last_transfer_end"]) == pytest.approx((again + 10, again + 17))
    assert (summary["transfers"], summary["failed_transfers"]) == (2, 1)


def test_a_hosts_state_profile_fails_its_jobs(gridwright, reference):
    gridwright.write("jobs.csv", "submit,work,host\n0,50e6,Jupiter\n")
    platform = reference / "network/platforms/small_platform_failures.xml"
    _, jobs = gridwright.simulate("jobs.csv", "--set", f"platform.file={platform}")
    assert [(job["start"], job["end"]) for job in jobs] == [("0", "1"), ("2", "4")]


def test_a_host_that_is_down_fails_its_flows(gridwright):
    gridwright.write("up.txt", "4 0\n20 1\n")
    platform = HOSTS.replace('"b"', '"b", availability_trace = "up.txt"') + f"link = [{AB} }}, {DETOUR}]"
    transfers = "a,b,1000,0\nb,a,50,6\na,c,500,0\na,b,100,30\n"
    assert ends(gridwright, scenario(gridwright, platform, transfers)) == pytest.approx([None, None, 10, 31])


def test_a_jobs_input_outlasts_a_long_outage(gridwright):
    gridwright.write("state.txt", "0 0\n1d 1\n")
    gridwright.write("jobs.csv", "submit,runtime,input,host\n0,5,1000,b\n")
    text = f'network.home = "a"\n[platform]\n{HOSTS}link = [{AB}, state_trace = "state.txt" }}]'
    _, [job] = gridwright.simulate(gridwright.write("s.toml", text), "jobs.csv")
    assert 86400 < float(job["start"]) < 1.11 * 86400


@pytest.mark.parametrize(("routing", "links"), [("Floyd", ["ab", "bd"]), ("Dijkstra", ["ac", "cd"])])
def test_equally_short_paths_are_chosen_as_simgrid_does(gridwright, routing, links):
    names = ["ac", "cd", "ab", "bd"]
    text = "".join(f'<host id="{name}" speed="1f"/>' for name in "abcd")
    text += "".join(f'<link id="{name}" bandwidth="1Bps"/>' for name in names)
    text += "".join(f'<route src="{a}" dst="{b}"><link_ctn id="{a}{b}"/></route>' for a, b in names)
    gridwright.write("p.xml", f'<platform version="4.1"><zone id="z" routing="{routing}">{text}</zone></platform>')
    assert route(gridwright, "p.xml", "a", "d") == links


def test_a_platform_file_is_an_input(gridwright):
    gridwright.write("jobs.csv", "submit,runtime,host\n0,5,south-2\n")
    _, [job] = gridwright.simulate(gridwright.root / "examples/network/two-clusters.xml", "jobs.csv")
    assert (job["site"], job["end"]) == ("south-2", "5")


@pytest.mark.parametrize("trace", ["% rates\n0 50.5 # slow\n", '"time","value"\r\n"0","50.5"\r\n', "sep=;\n0;50,5\n"])
def test_traces_are_read_as_people_save_them(gridwright, trace):
    gridwright.write("rate.txt", trace)
    file = scenario(gridwright, HOSTS + f'link = [{AB}, bandwidth_trace = "rate.txt" }}]', "a,b,505,0\n")
    assert ends(gridwright, file) == pytest.approx([10])


@pytest.mark.parametrize(
    ("line", "words"),
    [("#DIV/0!,5", "spreadsheet"), ("9;1,250", "thousands"), ("9 0", "above 0"), ("0.5 1", "sort"), ("9", "a value")],
)
def test_bad_traces_are_named_with_their_line(gridwright, line, words):
    gridwright.write("rate.txt", f"1 5\n{line}\n")
    message = gridwright.error(
        "simulate", scenario(gridwright, HOSTS + f'link = [{AB}, bandwidth_trace = "rate.txt" }}]')
    )
    assert "rate.txt:2" in message
    assert words in message, message


@pytest.mark.parametrize(
    ("platform", "transfers", "words"),
    [
        (f"link = [{AB} }}]", "a,b,1,0\na,c,1,0\n", ["t.csv:3", "no route from 'a' to 'c'"]),
        (f"link = [{AB} }}]", "a,bb,1,0\n", ["t.csv:2", "unknown host 'bb'"]),
        (f"link = [{AB} }}]", "a,b,lots,0\n", ["t.csv:2", "'lots'"]),
        (f"link = [{AB} }}]", "a,b\n", ["t.csv:2", "bytes: the cell is empty"]),
        ('link = [{ from = "a", to = "d", bandwidth = 1 }]', "", ["s.toml:8", "unknown host 'd'"]),
        ('link = [{ from = "a", to = "b", bandwidth = 0 }]', "", ["s.toml:8", "above 0"]),
        ('route = [{ from = "a", to = "b", links = ["l"] }]', "", ["s.toml:8", "unknown link 'l'"]),
        ('link = [{ from = "a", to = "b", bandwidth = 1e-300 }]', "", ["s.toml:8", "at least"]),
        ('router = [{ name = "a" }]', "", ["s.toml:8", "already"]),
        ('cluster = [{ topology = "torus", dimensions = [9999, 9999], bandwidth = 1 }]', "", ["s.toml:8", "at most"]),
    ],
)
def test_bad_scenarios_are_named_with_their_line(gridwright, platform, transfers, words):
    message = gridwright.error("simulate", scenario(gridwright, HOSTS + platform, transfers))
    assert all(word in message for word in words), message


CLUSTER = '<cluster id="c" prefix="n" suffix="" speed="1f" bw="1Bps" lat="0" '


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('<link id="l" bandwidth="0Bps"/>', "bandwidth='0Bps'"),
        ('<link id="l" bandwidth="3 furlongs"/>', "'3 furlongs'"),
        ('<link id="l" bandwidth="1Bps" sharing_policy="WIFI"/>', "'WIFI' is not supported"),
        ('<host id="b" speed="1f" speed="2f"/>', "'speed' twice"),
        ('<host id="b" speed="0f"/>', "speed='0f'"),
        ('<host id="b" speed="1f" coordinates="1 2 3"/>', "'coordinates'"),
        ('<host id="b" speed="1f"><disk id="d"/></host>', "<disk> is not supported"),
        ('<zone id="v" routing="Vivaldi"/>', "'Vivaldi' is not supported"),
        ('<bypassRoute src="a" dst="a"/>', "<bypassRoute> is not supported"),
        ('<route src="a" dst="a"><link_ctn id="l"/></route>', "unknown link 'l'"),
        (CLUSTER + 'radical="0-3" topology="DRAGONFLY"/>', "'DRAGONFLY' is not supported"),
        (CLUSTER + 'radical="0-3" limiter_link="1Bps"/>', "'limiter_link'"),
        (CLUSTER + 'radical="0-3" topology="TORUS" topo_parameters="3,2"/>', "4 hosts"),
        (CLUSTER + 'radical="0-999999999"/>', "at most"),
        ('<host id="b" speed="1f"</zone>', "not valid XML"),
    ],
)
def test_bad_xml_is_named_with_its_line(gridwright, line, words):
    text = (
        f'<platform version="4.1">\n<zone id="z" routing="Full">\n<host id="a" speed="1f"/>\n{line}\n</zone></platform>'
    )
    message = gridwright.error("inspect", gridwright.write("p.xml", text))
    assert "p.xml:4" in message
    assert words in message, message


def test_entities_are_refused(gridwright):
    gridwright.write("speed.txt", "1Gf")
    text = '<!DOCTYPE platform [<!ENTITY s SYSTEM "speed.txt">]>\n<platform><host id="a" speed="&s;"/></platform>'
    assert "p.xml:1: <!ENTITY> is not supported" in gridwright.error("inspect", gridwright.write("p.xml", text))
