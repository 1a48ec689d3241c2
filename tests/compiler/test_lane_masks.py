"""Ballots in random control flow see exactly the lanes that structured execution keeps together.

Each program is a tree, which is both printed as GLSL and interpreted for a whole warp. Its
translation to CUDA runs on the host, under warp.h.
"""

import os
import random
import subprocess
from pathlib import Path

PROGRAMS = int(os.environ.get("PROGRAMS", "40"))
LANES = range(32)
WORD = 0xFFFFFFFF
CASES = (("case 0u: case 3u:", {0, 3}), ("default:", {2, 4}), ("case 1u:", {1}))


def make_block(rng, depth, loops=(), in_switch=False):
    def condition():
        source = rng.choice(["hash", "hash", "lane", "ballot", *loops[-1:], "results[32]"])
        return source, 2 * rng.randrange(999) + 1, rng.choice([2, 3, 5])

    def arm():
        exits = ["return"] + ["break", "continue"] * 2 * bool(loops) + ["break"] * in_switch
        inner = make_block(rng, depth - 1, loops, in_switch) if rng.random() < 0.6 else []
        return inner + [(rng.choice(exits),)] * (rng.random() < 0.4)

    def statement():
        kind = rng.random() if depth else 0
        if kind < 0.3:
            return (rng.choice(["ballot", "mix"]),)
        if kind < 0.62:
            return "if", condition(), arm(), arm()
        if kind < 0.8:
            body = make_block(rng, depth - 1, (*loops, f"i{depth}"))
            return rng.choice(["for", "do"]), f"i{depth}", rng.random() < 0.5, body
        if kind < 0.9:
            return "switch", condition(), *(make_block(rng, depth - 1, loops, True) for _ in CASES)
        return "call", make_block(rng, depth - 1)

    return [statement() for _ in range(rng.randint(1, 3))]


def print_block(block, functions):
    def value(source, salt, modulus):
        source = "subgroupBallot((hash & 8u) == 0u).x" if source == "ballot" else source
        return f"(({source} + {salt}u) * {salt * 40503}u >> 13) % {modulus}u"

    def inner(body):
        return "{\n" + print_block(body, functions) + "}\n"

    text = ""
    for kind, *parts in block:
        if kind in ("ballot", "mix"):
            term = "subgroupBallot(true).x" if kind == "ballot" else "1u"
            text += f"results[lane] = hash = hash * 31u + {term};\n"
        elif kind == "if":
            text += f"if ({value(*parts[0])} == 0u) {inner(parts[1])} else {inner(parts[2])}"
        elif kind == "switch":
            arms = zip(CASES, parts[1:], strict=True)
            cases = "".join(f"{label} {inner(body)} break;\n" for (label, _), body in arms)
            text += f"switch ({value(*parts[0])}) {{\n{cases}}}\n"
        elif kind in ("for", "do"):
            i, limit, body = parts[0], "lane % 4u" if parts[1] else "3u", inner(parts[2])
            if kind == "for":
                text += f"for (uint {i} = 0; {i} < {limit}; {i}++) {body}"
            else:
                text += f"{{ uint {i} = 0; do {body} while (++{i} < {limit}); }}\n"
        elif kind == "call":
            functions.append(inner(parts[0]))
            text += f"f{len(functions) - 1}();\n"
        else:
            text += kind + ";\n"
    return text


def print_program(block):
    functions = []
    body = print_block(block, functions)
    return (
        "#version 460\n#extension GL_KHR_shader_subgroup_ballot : require\n"
        "layout(local_size_x = 32) in;\n"
        "layout(binding = 0) buffer Results { uint results[]; };\nuint lane, hash;\n"
        + "".join(f"void f{n}() {text}" for n, text in enumerate(functions))
        + f"void main() {{\nlane = gl_LocalInvocationID.x;\nhash = lane * 77777u;\n{body}}}\n"
    )


class Warp:
    def __init__(self, block):
        self.hash = [lane * 77777 for lane in LANES]
        self.results = [0 for _ in LANES]
        self.run(block, set(LANES), {})

    def choose(self, condition, active, counters, values):
        source, salt, modulus = condition
        ballot = sum(1 << lane for lane in active if not self.hash[lane] & 8)

        def value(lane):
            known = {"hash": self.hash[lane], "lane": lane, "ballot": ballot, **counters}
            return (((known.get(source, 0) + salt) * salt * 40503 & WORD) >> 13) % modulus

        return [{lane for lane in active if value(lane) in wanted} for wanted in values]

    def loop(self, kind, name, uneven, body, active, counters):
        left, count = set(), 0
        while active:
            if kind == "for" or count:
                done = {lane for lane in active if count >= (lane % 4 if uneven else 3)}
                left, active = left | done, active - done
            active, broke, continued = self.run(body, active, {**counters, name: count})
            left, active, count = left | broke, active | continued, count + 1
        return left

    def run(self, block, active, counters):
        """Returns the lanes that reach the end, those that break and those that continue."""
        exits = {"break": set(), "continue": set(), "return": set()}
        for kind, *parts in block:
            if kind in ("ballot", "mix"):
                term = sum(1 << lane for lane in active) if kind == "ballot" else 1
                for lane in active:
                    self.results[lane] = self.hash[lane] = self.hash[lane] * 31 + term & WORD
            elif kind in ("if", "switch"):
                values = [{0}, {1, 2, 3, 4}] if kind == "if" else [case[1] for case in CASES]
                groups, active = self.choose(parts[0], active, counters, values), set()
                for group, body in zip(groups, parts[1:], strict=True):
                    ended, broke, continued = self.run(body, group, counters)
                    active |= ended
                    (exits["break"] if kind == "if" else active).update(broke)
                    exits["continue"] |= continued
            elif kind in ("for", "do"):
                active = self.loop(kind, *parts, active, counters)
            elif kind == "call":
                self.run(parts[0], active, {})
            else:
                exits[kind] |= active
                active = set()
        return active, exits["break"], exits["continue"]


def test_ballots_see_the_lanes_that_run_together(tmp_path):
    blocks = [make_block(random.Random(seed), 4) + [("ballot",)] for seed in range(PROGRAMS)]
    source = '#include "warp.h"\n'
    for n, block in enumerate(blocks):
        path = tmp_path / f"{n}.comp"
        path.write_text(print_program(block))
        command = [os.environ["WEFT"], "compile", path, "--target=cuda", "--unchecked"]
        code = subprocess.check_output(command, text=True)
        source += f"void kernel{n}(u8 *slot0)" + code[code.index("\n{", code.index("weft_main(")) :]
    source += "int main(void) {" + "".join(f"run(kernel{n});" for n in range(PROGRAMS)) + "}"
    (tmp_path / "all.c").write_text(source)
    subprocess.check_call(["cc", "-w", f"-I{Path(__file__).parent}", "all.c"], cwd=tmp_path)
    lines = subprocess.check_output(tmp_path / "a.out", text=True).splitlines()
    for n, (block, line) in enumerate(zip(blocks, lines, strict=True)):
        assert line.split() == [str(x) for x in Warp(block).results], tmp_path / f"{n}.comp"
