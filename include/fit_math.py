"""Writes weft/math/fits.glsl: the constants and polynomials of the maths library. Needs mpmath.

Each polynomial is a weighted least-squares fit at Chebyshev's nodes, of the lowest degree at which
its part of the function's relative error is under a quarter of an ulp.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mpmath import mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

mp.prec = 200
NODES = 96
DIGITS = {32: 24, 64: 53}
Function = Callable[[Any], Any]


class Fit(NamedTuple):
    name: str
    meaning: str
    low: float
    high: float
    function: Function
    weight: Function  # what an error of 1 in the polynomial is, relative to the final result


def odd_series(name: str, high: float, f: Function) -> Fit:
    def tail(z: Any) -> Any:
        return (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    meaning = f"{name}(a) = a + a x P(x), where x = a^2"
    return Fit(name, meaning, 0, high, tail, lambda z: z / (1 + z * tail(z)))


def erfcx_factor(x: Any) -> Any:
    a = 3 * (1 + x) / (1 - x)
    return (1 + 2 * a) * mp.erfc(a) * mp.exp(a * a)


def erfcinv_excess(x: Any) -> Any:
    level = mp.exp(1 + x)
    return mp.findroot(lambda z: mp.log(mp.erfc(z)) + level, mp.sqrt(level)) ** 2 - level


def stirling_tail(x: Any) -> Any:
    a = 1 / mp.sqrt(x)
    return a * (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2)


def fits(width: int) -> Iterator[Fit]:
    single = width == 32
    yield Fit(
        "exp",
        "exp(x) = 1 + x + x^2 P(x)",
        -0.35,
        0.35,
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: 2 * x,
    )
    if single:
        yield Fit(
            "log1p",
            "log(1 + x) = x + x^2 P(x)",
            -0.293,
            0.415,
            lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: 2 * x,
        )
    yield Fit(
        "atanh",
        "2 atanh(a) = 2 a + a x (2 / 3 + x P(x)), where x = a^2",
        0,
        0.0295,
        lambda x: ((2 * mp.atanh(mp.sqrt(x)) / mp.sqrt(x) - 2) / x - mp.mpf(2) / 3) / x,
        lambda x: x * x * (50 if single else 400),  # pow() magnifies the error
    )
    yield odd_series("sinh", 1, mp.sinh)
    yield odd_series("tanh", 1, mp.tanh)
    yield odd_series("sin", 0.62, mp.sin)
    yield Fit(
        "cos",
        "cos(a) = 1 - x / 2 + x^2 P(x), where x = a^2",
        0,
        0.62,
        lambda x: (mp.cos(mp.sqrt(x)) - 1 + x / 2) / x**2,
        lambda x: x * x,
    )
    yield odd_series("asin", 0.25, mp.asin)
    yield odd_series("atan", 1, mp.atan)
    yield Fit(
        "erf",
        "erf(a) = a + a P(x), where x = a^2",
        0,
        1,
        lambda x: mp.erf(mp.sqrt(x)) / mp.sqrt(x) - 1,
        lambda x: 1,
    )
    yield Fit(
        "log_erfc",
        "log(erfc(1 + x)) = P(x)",
        0,
        3 if single else 5,
        lambda x: mp.log(mp.erfc(1 + x)),
        lambda x: mp.erfc(1 + x),
    )
    yield Fit(
        "erfcx",
        "(1 + 2 a) erfcx(a) = 1 + P(x), where x = (a - 3) / (a + 3)",
        -1,
        1,
        lambda x: erfcx_factor(x) - 1,
        lambda x: 1,
    )
    yield Fit(
        "erfinv",
        "erfinv(a) = a + a P(x), where x = a^2",
        0,
        0.5625,
        lambda x: mp.erfinv(mp.sqrt(x)) / mp.sqrt(x) - 1,
        lambda x: 1,
    )
    yield Fit(
        "erfcinv",
        "erfcinv(exp(-a))^2 = a + P(x), where x = log(a) - 1",
        -0.68,
        3.65 if single else 5.62,
        erfcinv_excess,
        lambda x: mp.exp(-x) / 2,
    )
    yield Fit(
        "stirling",
        "lgamma(a) = (a - 1/2) log(a) - a + log(2 pi) / 2 + P(x) / a, where x = 1 / a^2",
        0,
        1 / 64,
        stirling_tail,
        lambda x: 2,
    )
    yield Fit(
        "lgamma",
        "lgamma(2 + x) = (1 - Euler's constant) x + x^2 P(x)",
        -0.5,
        0.5,
        lambda x: (mp.loggamma(2 + x) / x - 1 + mp.euler) / x,
        lambda x: 6 * x,
    )


def coefficients(fit: Fit, tolerance: float) -> list[Any]:
    """Adds orthogonal polynomials, by Forsythe's recurrence, until the error is small enough."""
    middle, radius = mp.mpf(fit.high + fit.low) / 2, mp.mpf(fit.high - fit.low) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * n + 1) / (2 * NODES)) for n in range(NODES)]
    values = [mp.mpf(fit.weight(x)) for x in nodes]
    errors = [fit.function(x) * weight for x, weight in zip(nodes, values, strict=True)]
    term, earlier_term, total = [mp.mpf(1)], [], []
    earlier_values, earlier_norm = [0] * NODES, 1
    while max(map(abs, errors)) > tolerance:
        norm = mp.fdot(values, values)
        share = mp.fdot(errors, values) / norm
        errors = [error - share * value for error, value in zip(errors, values, strict=True)]
        total = [a + share * b for a, b in zip([*total, 0], term, strict=True)]
        shifted = [x * value for x, value in zip(nodes, values, strict=True)]
        alpha, beta = mp.fdot(shifted, values) / norm, norm / earlier_norm
        terms = zip([0, *term], [*term, 0], [*earlier_term, 0, 0], strict=True)
        samples = zip(shifted, values, earlier_values, strict=True)
        earlier_term, earlier_values, earlier_norm = term, values, norm
        term = [a - alpha * b - beta * c for a, b, c in terms]
        values = [a - alpha * b - beta * c for a, b, c in samples]
    return total


def literal(value: Any, width: int) -> str:
    return f"{float(value)!r}lf" if width == 64 else f"{float(rounded(value, 24)):.8e}f"


def rounded(value: Any, digits: int) -> Any:
    with mp.workprec(digits):
        return +value


def polynomial(fit: Fit, width: int) -> Iterator[str]:
    tolerance = 2.0 ** -(DIGITS[width] + 2)
    rest = [literal(c, width) for c in reversed(coefficients(fit, tolerance))]
    yield ""
    yield f"// {fit.meaning}, for x from {fit.low} to {fit.high}."
    yield f"weft_real weft_{fit.name}_fit(weft_real x) {{"
    yield f"    weft_real p = {rest.pop(0)};"
    while len(rest) % 3:
        yield f"    p = fma(p, x, {rest.pop(0)});"
    for n in range(0, len(rest), 3):
        yield f"    p = weft_horner(p, x, {', '.join(rest[n : n + 3])});"
    yield "    return p;"
    yield "}"


def split(name: str, value: Any, *digits: tuple[int, int]) -> Iterator[str]:
    """Defines NAME_1, NAME_2 and so on, with these many digits as a float and as a double."""
    rests = [value, value]
    for n, counts in enumerate([*digits, (24, 53)], 1):
        parts = [rounded(rest, count) for rest, count in zip(rests, counts, strict=True)]
        rests = [rest - part for rest, part in zip(rests, parts, strict=True)]
        both = f"{literal(parts[0], 32)}, {literal(parts[1], 64)}"
        yield f"#define WEFT_{name}_{n} WEFT_PICK({both})"


def constants() -> Iterator[str]:
    yield "// Each of these constants is the sum of its parts."
    yield from split("PI", +mp.pi, (24, 53))
    yield from split("LN10", mp.log(10), (24, 53))
    yield from split("TWO_THIRDS", mp.mpf(2) / 3, (24, 53))
    yield from split("LGAMMA_SLOPE", 1 - mp.euler, (24, 53))
    yield "// All but the last part of these are short, so that their products are exact."
    yield from split("LN2", mp.log(2), (15, 41))
    yield from split("LOG10_2", mp.log10(2), (15, 41))
    yield from split("LOG2_E", 1 / mp.log(2), (12, 26))
    yield from split("LOG10_E", 1 / mp.log(10), (12, 26))
    yield from split("RIGHT_ANGLE", mp.pi / 2, (12, 33), (6, 19), (12, 33))


def turn_table(width: int) -> Iterator[str]:
    count = 8 if width == 32 else 39
    with mp.workprec(32 * count + 64):
        bits = int(mp.ldexp(1 / (2 * mp.pi), 32 * (count - 1)))
    words = [f"0x{bits >> 32 * n & 0xFFFFFFFF:08x}u," for n in reversed(range(count))]
    yield ""
    yield "// The 32 bits of 1 / (2 pi) that start `place` bits after the point, for place >= -32."
    yield "uint WEFT_TURN_BITS(int place) {"
    yield f"    const uint words[{count}] = {{"
    for n in range(0, count, 7):
        yield "        " + " ".join(words[n : n + 7])
    yield "    };"
    yield "    int word = (place >> 5) + 1;"
    yield "    return words[word] << (place & 31) | words[word + 1] >> 1 >> (~place & 31);"
    yield "}"


def main() -> None:
    lines = ["// Part of weft/math.glsl. include/fit_math.py writes this file.", "", *constants()]
    for width in DIGITS:
        lines += ["", "#if WEFT_BITS == 32" if width == 32 else "#else", *turn_table(width)]
        for fit in fits(width):
            lines += polynomial(fit, width)
    (Path(__file__).parent / "weft/math/fits.glsl").write_text("\n".join([*lines, "", "#endif\n"]))


if __name__ == "__main__":
    main()
