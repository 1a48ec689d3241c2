// The functions of expressions on COMPLEX, a vector of two REAL. They follow C for finite numbers.

COMPLEX complex_of(REAL x, REAL y) { return COMPLEX(x, y); }
COMPLEX conjugate(COMPLEX z) { return COMPLEX(z.x, -z.y); }
REAL complex_magnitude(COMPLEX z) { return weft_hypot(z.x, z.y); }
REAL complex_angle(COMPLEX z) { return weft_atan2(z.y, z.x); }

COMPLEX complex_product(COMPLEX a, COMPLEX b) {
    return COMPLEX(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Smith's method, in which nothing overflows unless the result does.
COMPLEX complex_quotient(COMPLEX a, COMPLEX b) {
    bool steep = abs(b.y) > abs(b.x);
    a = steep ? COMPLEX(a.y, -a.x) : a;
    b = steep ? COMPLEX(b.y, -b.x) : b;
    REAL slope = b.y == 0 ? REAL(0) : b.y / b.x;
    return COMPLEX(a.x + a.y * slope, a.y - a.x * slope) / (b.x + b.y * slope);
}

COMPLEX complex_exp(COMPLEX z) {
    REAL size = weft_exp(z.x);
    return COMPLEX(size * weft_cos(z.y), z.y == 0 ? z.y : size * weft_sin(z.y));
}

COMPLEX complex_log(COMPLEX z) {
    return COMPLEX(weft_log(complex_magnitude(z)), complex_angle(z));
}

COMPLEX complex_root(COMPLEX z) {
    REAL large = sqrt(0.5 * complex_magnitude(z) + 0.5 * abs(z.x));
    REAL small = large == 0 ? REAL(0) : 0.5 * abs(z.y) / large;
    return z.x < 0 ? COMPLEX(small, weft_copysign(large, z.y)) : COMPLEX(large, weft_copysign(small, z.y));
}

COMPLEX complex_pow(COMPLEX z, COMPLEX w) {
    if (z == COMPLEX(0)) {
        return COMPLEX(w == COMPLEX(0) ? 1 : w.x > 0 ? 0 : NAN, 0);
    }
    return complex_exp(complex_product(w, complex_log(z)));
}

COMPLEX complex_sin(COMPLEX z) {
    return COMPLEX(weft_sin(z.x) * weft_cosh(z.y), weft_cos(z.x) * weft_sinh(z.y));
}

COMPLEX complex_cos(COMPLEX z) {
    return COMPLEX(weft_cos(z.x) * weft_cosh(z.y), -weft_sin(z.x) * weft_sinh(z.y));
}

#undef REAL
#undef COMPLEX
