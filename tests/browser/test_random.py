"""Chromium accepts the WGSL of random kernels."""

import importlib
import pathlib
import random

import pytest

HEAD = """layout(local_size_x = 4) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(binding = 1) readonly buffer X { uint x[]; };
layout(push_constant) uniform Push { uint p; };
shared uint s[4];
void main() { uint i = gl_LocalInvocationIndex, v = p;
"""
VALUES = ["p", "p", "x[0]", "gl_WorkGroupID.x", "uint(y.length())", "v", "v", "i", "y[1]", "s[2]"]


def statements(rng, depth, in_loop):
    """Flow with barriers anywhere, on values that WGSL does and does not take for uniform."""
    text = ""
    for _ in range(rng.randint(1, 3)):
        value = rng.choice(VALUES)
        test = f"{value} > {rng.randrange(9)}"
        jump = rng.choice(["break", "continue", "return"] if in_loop else ["return"])
        forms = ["barrier();", "barrier();", f"v += {value};", "y[i] += v;", "s[i] = v;"]
        forms += [f"if ({test}) {jump};"]
        if depth and rng.random() < 0.6:
            a, b = (statements(rng, depth - 1, in_loop) for _ in range(2))
            body = statements(rng, depth - 1, True)
            forms = [
                f"if ({test}) {{ {a} }}",
                f"if ({test}) {{ {a} }} else {{ {b} }}",
                f"for (uint n = 0; n < {value}; n++) {{ {body} }}",
                f"do {{ {body} }} while ({rng.choice([test, 'false'])});",
                f"switch ({value}) {{ case 1: {a} break; case 2: {b} default: v++; }}",
            ]
        text += rng.choice(forms) + "\n"
    return text


def errors_in(browser, path):
    return browser.call("async (stem) => (await import('./replay.js')).validate(stem)", path.stem)


@pytest.mark.parametrize("seed", range(300))
def test_barriers_in_any_flow(browser, export, seed):
    text = HEAD + statements(random.Random(seed), 3, False) + "y[i] = v; }"
    assert errors_in(browser, export(f"flow{seed}.comp", text)) == [], text


@pytest.mark.parametrize("seed", range(30))
def test_the_kernels_of_the_random_tests(browser, export, monkeypatch, seed):
    monkeypatch.syspath_prepend(pathlib.Path(__file__).parents[1] / "random")
    text = importlib.import_module("kernels").generate(seed, only_32_bits=True).source()
    assert errors_in(browser, export(f"random{seed}.comp", text)) == []
