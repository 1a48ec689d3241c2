import csv
import html.parser
import json
import pathlib
import xml.etree.ElementTree

import pytest

NAME = "=1+1 <script>alert('Ж')</script> &amp; \"%s\","


def row(benchmark, seconds, implementation="weft", backend="cuda", **more):
    names = {"implementation": implementation, "backend": backend, "device": "chip"}
    return {"benchmark": benchmark, "seconds": seconds, **names, **more}


def store(weft, name, *rows, version=1):
    weft.write(name, json.dumps({"version": version, "results": rows}))


def lines(done):
    return [" ".join(line.split()) for line in done.stdout.decode().splitlines()]


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(pathlib.Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_speedups_and_ceilings(weft):
    store(
        weft,
        "r.json",
        row("ceiling/copy", 1, bytes=1e12),
        row("a", 2, bytes=1e12),
        row("a", 4, backend="vulkan", bytes=1e12),
        row("a", 3, "library", vendor=1),
        row("a", 5, "raw"),
        row("b", 8, bytes=1e12),
    )
    table = lines(weft("bench --load r.json"))
    assert "a weft cuda:0 2 s 0.0% 500 GB/s 1.50x library 2.50x raw" in table
    assert "a weft vulkan:0 4 s 0.0% 250 GB/s 0.75x library" in table
    assert "cuda:0 0.31x median of 2 benchmarks; geometric mean 0.25x" in table
    assert table[-5:] == [
        "The worst gaps on each device:",
        "cuda:0 0.12x b, against the chip's ceiling",
        "vulkan:0 0.75x a, against library",
        "",
        "On these benchmarks, cuda:0 is the fastest.",
    ]


def test_markdown_has_a_column_for_each_chosen_device(weft):
    store(
        weft,
        "r.json",
        row("a", 2, bytes=1e12),
        row("a", 4, backend="gles", device="chip/PCIe/SSE2", bytes=1e12),
        row("a", 9, backend="vulkan", bytes=1e12),
        row("a", 3, "library", vendor=1, bytes=1e12),
        row("<b>|*", 1, calls=1e6),
        row("<b>|*", 2, "raw", calls=1e6),
    )
    weft("bench --load r.json --device cuda:0,gles --markdown r.md")
    assert pathlib.Path("r.md").read_text().splitlines() == [
        "| Benchmark | cuda | gles | Baselines |",
        "|---|--:|--:|---|",
        "| a | 1.50x | 0.75x | library, 333 GB/s |",
        r"| \<b\>\|\* | 1.00 us each (2.00x) | absent | raw |",
        "",
        "| Device | Worst gaps | Time | Speed | Against |",
        "|---|---|--:|--:|---|",
        "| gles | a | 4 s | 0.75x | library |",
    ]
    assert "leave no result" in weft.fails("bench --load r.json --device hip", status=2)


def test_markdown_has_all_baselines_and_the_share_of_the_ceiling(weft):
    store(
        weft,
        "r.json",
        row("ceiling/copy", 1, bytes=1e12),
        row("a", 2, bytes=1e12),
        row("a", 80, "slow", vendor=1, bytes=1e12),
        row("a", 4, "fast", vendor=1, bytes=1e12),
    )
    weft("bench --load r.json --filter a --markdown r.md")
    assert pathlib.Path("r.md").read_text().splitlines()[::2] == [
        "| Benchmark | cuda | Of ceiling | Baselines |",
        "| a | 2.00x | 50% | fast, 250 GB/s; slow, 12.5 GB/s |",
    ]


def test_page_has_its_charts_and_keeps_names_as_text(weft):
    work = {"device": NAME, "driver": NAME, "type": "f32", "bytes": 1e9, "flops": 1e9}
    rows = [row("ceiling/f32", 1e-3, **work)]
    for size in [1, 10, 100]:
        rows += [row(f"{NAME}@{size}", size, who, elements=size, **work) for who in ["weft", NAME]]
    store(weft, "r.json", *rows)
    weft("bench --load r.json --html r.html --svg r.svg --csv r.csv --json again.json")

    page = Page("r.html")
    assert page.tags.count("svg") == 2
    assert page.tags.count("polyline") == 2
    assert {"Roofline", "Time over size", NAME, f"{NAME}@10"} <= set(page.texts)
    assert "script" not in page.tags and not page.attributes & {"src", "href"}
    assert f"{NAME}@10" in xml.etree.ElementTree.parse("r.svg").getroot().itertext()

    with open("r.csv", newline="") as file:
        cells = list(csv.DictReader(file))
    assert [float(cell["seconds"]) for cell in cells] == [each["seconds"] for each in rows]
    assert {cell["device"] for cell in cells} == {"'" + NAME}
    again = json.loads(pathlib.Path("again.json").read_text())["results"]
    assert all(a.items() <= b.items() for a, b in zip(rows, again, strict=True))


def test_compare_flags_changes_beyond_the_noise(weft):
    names = ["slow", "fast", "steady", "noisy"]
    store(weft, "old.json", *[row(name, 1) for name in [*names, "gone"]])
    noisy = row("noisy", 1.3, spread=0.2)
    store(weft, "new.json", row("slow", 1.1), row("fast", 0.5), row("steady", 1.02), noisy)
    assert lines(weft("bench --compare old.json new.json"))[1:] == [
        "slow weft cuda:0 1 s 1.1 s 0.91x 3% SLOWER",
        "fast weft cuda:0 1 s 500 ms 2.00x 3% faster",
        "gone weft cuda:0 measured in the old run only",
        "1 slower, 1 faster, 2 within the noise, 1 in one run only",
    ]
    assert lines(weft("bench --compare old.json new.json --filter s*,!slow"))[1:] == [
        "0 slower, 0 faster, 1 within the noise, 0 in one run only"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "r.json is not JSON"),
        ("[]", "r.json holds no results"),
        ('{"version": 2, "results": []}', "version 2"),
        ('{"version": 1, "results": [{"benchmark": "a"}]}', 'item 1 of "results"'),
    ],
)
def test_bad_results_file(weft, text, message):
    weft.write("r.json", text)
    assert message in weft.fails("bench --load r.json --html r.html")


def test_results_saved_on_windows(weft):
    text = json.dumps({"version": 1, "results": [row("a", 1)]}, indent=1)
    weft.write("r.json", "\ufeff" + text.replace("\n", "\r\n"))
    assert "a weft cuda:0 1 s 0.0%" in lines(weft("bench --load r.json"))


@pytest.mark.parametrize("line", ["--compare a", "--compare a b --html c", "--load a --quick"])
def test_stored_results_take_no_options_of_a_run(weft, line):
    weft.fails("bench " + line, status=2)
