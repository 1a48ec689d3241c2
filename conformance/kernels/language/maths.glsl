// Rows like those of ../sources/maths.h, for GLSL. Most are functions that OpenCL C has and CUDA
// lacks, with OpenCL's bounds. Between them they use each primitive of the library.
#define GLSL_FUNCTIONS(ROW) \
    ROW(pown, weft_pown(x, n), powl(x, y), 16, 16, WHOLE_Y, 4) \
    ROW(rootn, weft_rootn(x, n), nth_root(x, y), 16, 16, WHOLE_Y, 4) \
    ROW(powr, weft_powr(x, y), isnan(y * logl(x)) ? NAN : powl(fabsl(x), y), 16, 16, POWER, 4) \
    ROW(tanpi, weft_tanpi(x), sine_of_half_turns(x) / cosine_of_half_turns(x), 6, 6, ANY, 4) \
    ROW(asinpi, weft_asinpi(x), asinl(x) / PI, 5, 5, ANY, 1) \
    ROW(acospi, weft_acospi(x), acosl(x) / PI, 5, 5, ANY, 1) \
    ROW(atanpi, weft_atanpi(x), atanl(x) / PI, 5, 5, ANY, 4) \
    ROW(atan2pi, weft_atan2pi(x, y), atan2l(x, y) / PI, 6, 6, ANY, 4) \
    ROW(glsl_sin, weft_sin(x), sinl(x), 2, 2, ANGLE, 8) \
    ROW(glsl_exp, weft_exp(x), expl(x), 2, 1, EXPONENT, 1)
