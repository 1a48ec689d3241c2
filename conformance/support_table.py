"""Rewrites the support table in docs/conformance.md from the results of `weft conform --json`.

Usage: python3 conformance/support_table.py RESULTS.json...

Each device of a backend gets a column. Several files of one device are merged, the later winning.
"""

import json
import re
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/conformance.md"
START, END = "<!-- support_table.py writes from here -->", "<!-- to here -->"

Results = dict[str, str]  # a case's name, and its result


def read_runs(paths: list[str]) -> dict[tuple[str, str, str], Results]:
    runs: dict[tuple[str, str, str], Results] = {}
    for path in paths:
        run = json.loads(Path(path).read_text())
        if run["version"] != 1:
            sys.exit(f"{path} has version {run['version']}, and this reads version 1")
        results = runs.setdefault((run["backend"], run["device"], run["driver"]), {})
        for each in run["results"]:
            if each["result"] != "not run" or each["case"] not in results:
                results[each["case"]] = each["result"]
    return runs


def group_of(case: str) -> str:
    return re.sub(r"^ops_.*", "ops_*", case.split("/")[0])


def cell(results: Results, cases: list[str]) -> str:
    found = [results.get(case, "not run") for case in cases]
    passed = found.count("passed")
    if passed == len(cases):
        return "all"
    # Files from release 0.1 may also hold the result "known fault".
    marks = {"failed": "**{} failed**", "known fault": "{} known", "not run": "{} not run"}
    notes = [mark.format(found.count(result)) for result, mark in marks.items() if result in found]
    return ", ".join([str(passed), *notes])


def row(*cells: object) -> str:
    return "| " + " | ".join(str(each).replace("|", "\\|") for each in cells) + " |"


def tables(runs: dict[tuple[str, str, str], Results]) -> str:
    cases = list(dict.fromkeys(case for results in runs.values() for case in results))
    groups: dict[str, list[str]] = {}
    for case in cases:
        groups.setdefault(f"`{group_of(case)}`", []).append(case)
    groups["In all"] = cases
    heads = [f"{chr(ord('A') + i)}: {backend}" for i, (backend, _, _) in enumerate(runs)]

    lines = [row("Column", "Device", "Driver"), "|---" * 3 + "|"]
    lines += [row(head, *run[1:]) for head, run in zip(heads, runs, strict=True)]
    lines += ["", row("Group", "Cases", *heads), "|---" * (2 + len(runs)) + "|"]
    for group, members in groups.items():
        lines.append(row(group, len(members), *(cell(each, members) for each in runs.values())))
    return "\n".join(lines)


def main(paths: list[str]) -> None:
    if not paths:
        sys.exit(__doc__)
    before, rest = PAGE.read_text().split(START)
    after = rest.split(END)[1]
    PAGE.write_text(f"{before}{START}\n\n{tables(read_runs(paths))}\n\n{END}{after}")


if __name__ == "__main__":
    main(sys.argv[1:])
