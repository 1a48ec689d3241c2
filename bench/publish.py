"""Refill the tables and the chart of the docs from one run: publish.py RESULTS.json

In README.md and docs/*.md, a comment such as <!-- figures: --filter library --> stands before the
table that `weft bench --load RESULTS.json --markdown` makes with those options. The word `gaps`
takes the table of the worst gaps instead, and `chart` writes the picture that follows.
"""

import pathlib
import re
import shlex
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- (figures|gaps|chart): (.*?) -->\n)((?:[|!].*\n)*)")


def report(results: str, options: str, kind: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "report")
        command = [ROOT / "build/bin/weft", "bench", "--load", results, kind, path]
        subprocess.run(
            [*map(str, command), *shlex.split(options)], stdout=subprocess.DEVNULL, check=True
        )
        return path.read_text()


def refill(page: pathlib.Path, results: str) -> None:
    def replace(block: re.Match[str]) -> str:
        comment, kind, options, body = block.groups()
        if kind == "chart":
            picture = page.parent / body.rstrip(")\n").rpartition("(")[2]
            picture.write_text(report(results, options, "--svg"))
            return comment + body
        figures, _, gaps = report(results, options, "--markdown").partition("\n\n")
        return comment + (figures if kind == "figures" else gaps).rstrip("\n") + "\n"

    page.write_text(BLOCK.sub(replace, page.read_text()))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for each in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        refill(each, sys.argv[1])
