/* Images: every format through loads, stores, atomics and samplers. */
#include "conformance/cases/steps.h"

#include <math.h>
#include <string.h>

typedef struct layout {
    weft_format format;
    weft_type type;
    uint32_t channels;
} layout;

static const layout layouts[] = {
    {WEFT_FORMAT_R8, WEFT_TYPE_U8, 1},     {WEFT_FORMAT_RGBA8, WEFT_TYPE_U8, 4},
    {WEFT_FORMAT_R16F, WEFT_TYPE_F16, 1},  {WEFT_FORMAT_RGBA16F, WEFT_TYPE_F16, 4},
    {WEFT_FORMAT_R32F, WEFT_TYPE_F32, 1},  {WEFT_FORMAT_RGBA32F, WEFT_TYPE_F32, 4},
    {WEFT_FORMAT_R32UI, WEFT_TYPE_U32, 1}, {WEFT_FORMAT_R32I, WEFT_TYPE_I32, 1},
};

typedef struct picture {
    layout of;
    weft_image image;
    void *texels; /* on the host */
} picture;

enum { WIDTH = 5, HEIGHT = 3, DEPTH = 2 };

static picture random_picture(wf_test *t, layout of, uint32_t depth, uint32_t misalignment) {
    size_t count = (size_t)WIDTH * HEIGHT * depth * of.channels;
    void *texels = wf_random_values(t, of.type, count, of.type == WEFT_TYPE_I32 ? -255 : 0, 255);
    weft_view view = wf_guarded(t, texels, count * weft_type_size(of.type), misalignment);
    return (picture){
        of, {view.buffer, view.offset, WIDTH, HEIGHT, depth, .format = of.format}, texels};
}

/* Where a texel's first channel is, or -1 outside. */
static int64_t position(const picture *p, const int at[3]) {
    int64_t width = p->image.width, height = p->image.height;
    bool inside =
        (uint32_t)at[0] < width && (uint32_t)at[1] < height && (uint32_t)at[2] < p->image.depth;
    return inside ? ((at[2] * height + at[1]) * width + at[0]) * p->of.channels : -1;
}

static double channel(const picture *p, const int at[3], uint32_t c) {
    if (c >= p->of.channels) {
        return c == 3;
    }
    int64_t first = position(p, at);
    double value = first < 0 ? 0 : wf_load_real(p->of.type, p->texels, (size_t)first + c);
    return p->of.type == WEFT_TYPE_U8 ? value / 255 : value;
}

static void dispatch(wf_test *t, const char *kernel, weft_grid groups, const weft_binding *bindings,
                     size_t count) {
    weft_arguments arguments = {.bindings = bindings, .binding_count = count};
    WF_OK(t, weft_dispatch(t->queue, wf_kernel(t, kernel), groups, &arguments));
}

/* ---- Loads and stores ---- */

static void check_texels(wf_test *t, layout of, const char *kernel, uint32_t depth,
                         uint32_t misalignment) {
    wf_context(t, "%s, %u deep, at offset %u", weft_format_name(of.format), depth, misalignment);
    bool integers = of.type == WEFT_TYPE_U32 || of.type == WEFT_TYPE_I32;
    const weft_format_layout told = weft_format_get_layout(of.format);
    WF_EXPECT(t, told.type == of.type && told.integer == integers);
    WF_EQUAL(t, told.channels * weft_type_size(told.type), weft_format_size(of.format));
    weft_type type = integers ? of.type : WEFT_TYPE_F32;
    uint32_t layers = depth > 1 ? depth + 2 : 1;
    size_t count = 4ULL * 64 * layers;
    picture source = random_picture(t, of, depth, misalignment);
    picture target = random_picture(t, of, depth, 0);
    void *stored = wf_scratch(t, 4 * count);
    double *want = wf_scratch(t, count * sizeof *want);
    for (size_t i = 0; i < count; i++) {
        int at[3] = {(int)(i / 4 % 8) - 1, (int)(i / 32 % 8) - 1,
                     depth > 1 ? (int)(i / 256) - 1 : 0};
        want[i] = channel(&source, at, i % 4);
        /* Exact in every format, or else well away from a tie; some are beyond 0 to 1. */
        double value = (double)wf_random_below(t, 300) - (type == WEFT_TYPE_U32 ? 0 : 20);
        bool bytes = of.type == WEFT_TYPE_U8;
        wf_store_real(type, stored, i, bytes ? (value + (i % 3 ? 0.3 : -0.3)) / 255 : value);
        if (position(&target, at) >= 0 && i % 4 < of.channels) {
            wf_store_real(of.type, target.texels, (size_t)position(&target, at) + i % 4,
                          bytes ? fmin(fmax(value, 0), 255) : value);
        }
    }
    weft_view loaded = wf_output(t, 4 * count);
    weft_view size = wf_output(t, 12);
    const weft_binding bindings[] = {
        weft_bind_image(0, source.image), weft_bind_image(1, target.image), weft_bind(2, loaded),
        weft_bind(3, wf_input(t, stored, 4 * count)), weft_bind(4, size)};
    dispatch(t, kernel, weft_grid3(1, 1, layers), bindings, WF_LENGTH(bindings));
    wf_expect_near(t, "loaded", type, loaded, want,
                   (wf_tolerance){.ulps = of.type == WEFT_TYPE_U8 ? 3 : 0});
    wf_expect_exact(t, "stored", of.type, weft_image_view(target.image), target.texels);
    wf_expect_exact(t, "size", WEFT_TYPE_U32, size, (uint32_t[]){WIDTH, HEIGHT, depth});
}

static void every_format(wf_test *t) {
    for (size_t i = 0; i < WF_LENGTH(layouts); i++) {
        weft_type type = layouts[i].type;
        const char *kernel = type == WEFT_TYPE_U32   ? "image/texels.comp UNSIGNED"
                             : type == WEFT_TYPE_I32 ? "image/texels.comp SIGNED"
                                                     : "image/texels.comp";
        check_texels(t, layouts[i], kernel, 1, i % 2 ? 0 : 16);
    }
}

/* A format by its definition: the bits of each channel, and the letter of its kind. That is f for
 * floats, n for normalized, s for signed and normalized, g for sRGB, and u or i for integers. */
typedef struct coding {
    weft_format format;
    char kind;
    uint32_t bits[4];
} coding;

static double most_of(coding of, uint32_t c) {
    return ldexp(1, (int)of.bits[c] - (of.kind == 's' || of.kind == 'i')) - 1;
}

/* Floats of up to 16 bits have five of exponent, and only a half has a sign. */
static double small_float(uint32_t code, uint32_t bits) {
    int fraction = bits == 16 ? 10 : (int)bits - 5, exponent = (int)(code >> fraction & 31);
    double size = ldexp((code & ((1U << fraction) - 1)) + (exponent ? 1U << fraction : 0),
                        (exponent ? exponent : 1) - 15 - fraction);
    return code >> 15 ? -size : size;
}

static double decode(coding of, uint32_t c, uint32_t code) {
    if (of.kind == 'f') {
        return of.bits[c] == 32 ? wf_load_real(WEFT_TYPE_F32, &code, 0)
                                : small_float(code, of.bits[c]);
    }
    double most = most_of(of, c), value = code > most ? code - 2 * (most + 1) : code;
    if (of.kind == 'u' || of.kind == 'i') {
        return value;
    }
    value = fmax(value / most, -1);
    if (of.kind == 'g' && c < 3) {
        return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    }
    return value;
}

/* A code that no other shares its value with, and that is neither subnormal nor infinite. */
static uint32_t random_code(wf_test *t, coding of, uint32_t c) {
    uint32_t bits = of.bits[c];
    uint32_t code =
        ((uint32_t)wf_random_below(t, 65536) << 16 | (uint32_t)wf_random_below(t, 65536)) >>
        (32 - bits);
    if (of.kind == 'f') {
        uint32_t top = bits - (bits < 16 ? 1 : 2); /* of the exponent */
        return (code & ~(1U << (top - 1))) | 1U << top;
    }
    return of.kind == 's' && code == 1U << (bits - 1) ? 0 : code;
}

static void put_bits(uint8_t *bytes, size_t first, uint32_t count, uint32_t code) {
    for (size_t i = 0; i < count; i++) {
        bytes[(first + i) / 8] |= (uint8_t)((code >> i & 1) << (first + i) % 8);
    }
}

enum { CODED_IMAGES = 6, CODED_TEXELS = 64, CODED_VALUES = 4 * CODED_TEXELS };

/* Makes an image's bytes, and the values that a kernel sees in them. With `exceeding`, the first
 * values lie beyond what the format holds, and the bytes are the nearest. */
static uint8_t *coded_texels(wf_test *t, coding of, bool exceeding, double *values) {
    size_t size = CODED_TEXELS * weft_format_size(of.format), at = 0;
    uint8_t *bytes = memset(wf_scratch(t, size), 0, size);
    for (uint32_t i = 0; i < CODED_VALUES; i++) {
        uint32_t c = i % 4, code = of.bits[c] ? random_code(t, of, c) : 0;
        values[i] = of.bits[c] ? decode(of, c, code) : c == 3;
        if (exceeding && i < 4 && of.bits[c] && of.bits[c] < 32 && of.kind != 'f') {
            code = (uint32_t)most_of(of, c);
            values[i] = 70000;
        } else if (exceeding && i < 8 && of.bits[c] && of.bits[c] < 16 && of.kind != 'u') {
            code = of.kind == 'i' ? 128 : of.kind == 's' ? 129 : 0;
            values[i] = -300;
        }
        put_bits(bytes, at, of.bits[c], code);
        at += of.bits[c];
    }
    return bytes;
}

static void check_codings(wf_test *t, const coding *of) {
    bool integers = of->kind == 'u' || of->kind == 'i';
    weft_type type = integers ? WEFT_TYPE_U32 : WEFT_TYPE_F32;
    double want[CODED_IMAGES][CODED_VALUES], values[CODED_VALUES];
    uint32_t stored[CODED_IMAGES][CODED_VALUES];
    const uint8_t *after[CODED_IMAGES];
    weft_binding bindings[CODED_IMAGES + 2];
    for (uint32_t n = 0; n < CODED_IMAGES; n++) {
        weft_view view = wf_input(t, coded_texels(t, of[n], false, want[n]),
                                  CODED_TEXELS * weft_format_size(of[n].format));
        bindings[n] = weft_bind_image(
            n, (weft_image){view.buffer, view.offset, CODED_TEXELS, 1, 1, .format = of[n].format});
        after[n] = coded_texels(t, of[n], true, values);
        for (size_t i = 0; i < CODED_VALUES; i++) {
            wf_store_real(of[n].kind == 'i' ? WEFT_TYPE_I32 : type, stored[n], i, values[i]);
        }
    }
    weft_view loaded = wf_output(t, sizeof stored);
    bindings[CODED_IMAGES] = weft_bind(CODED_IMAGES, loaded);
    bindings[CODED_IMAGES + 1] = weft_bind(CODED_IMAGES + 1, wf_input(t, stored, sizeof stored));
    dispatch(t, integers ? "image/formats.comp INTEGERS" : "image/formats.comp", weft_grid1(1),
             bindings, WF_LENGTH(bindings));
    for (uint32_t n = 0; n < CODED_IMAGES; n++) {
        wf_context(t, "%s", weft_format_name(of[n].format));
        weft_view part =
            weft_slice(loaded.buffer, loaded.offset + n * sizeof *stored, sizeof *stored);
        wf_tolerance tolerance = {.ulps = strchr("ns", of[n].kind) ? 3 : 0,
                                  .absolute = of[n].kind == 'g' ? 1e-5 : 0};
        wf_expect_near(t, "loaded", of[n].kind == 'i' ? WEFT_TYPE_I32 : type, part, want[n],
                       tolerance);
        wf_expect_exact(t, "stored", WEFT_TYPE_U8, weft_image_view(bindings[n].image), after[n]);
    }
}

#define FAMILY(suffix, kind, n)                                                                    \
    {WEFT_FORMAT_R##suffix, kind, {n}}, {WEFT_FORMAT_RG##suffix, kind, {n, n}}, {                  \
        WEFT_FORMAT_RGBA##suffix, kind, {                                                          \
            n, n, n, n                                                                             \
        }                                                                                          \
    }

static void coded_formats(wf_test *t) {
    static const coding codings[] = {
        FAMILY(8_SNORM, 's', 8),
        FAMILY(16_SNORM, 's', 16),
        FAMILY(16, 'n', 16),
        {WEFT_FORMAT_RG8, 'n', {8, 8}},
        {WEFT_FORMAT_RGBA8_SRGB, 'g', {8, 8, 8, 8}},
        {WEFT_FORMAT_RGB10A2, 'n', {10, 10, 10, 2}},
        FAMILY(16F, 'f', 16),
        {WEFT_FORMAT_R32F, 'f', {32}},
        {WEFT_FORMAT_RG32F, 'f', {32, 32}},
        {WEFT_FORMAT_RG11B10F, 'f', {11, 11, 10}},
        FAMILY(8UI, 'u', 8),
        FAMILY(8I, 'i', 8),
        FAMILY(16UI, 'u', 16),
        FAMILY(16I, 'i', 16),
        FAMILY(32UI, 'u', 32),
        FAMILY(32I, 'i', 32),
    };
    for (size_t i = 0; i < WF_LENGTH(codings); i += CODED_IMAGES) {
        check_codings(t, codings + i);
    }
}

static void volumes(wf_test *t) {
    check_texels(t, layouts[0], "image/texels.comp VOLUME", DEPTH, 4);
    check_texels(t, layouts[3], "image/texels.comp VOLUME", DEPTH, 8);
}

static void atomics(wf_test *t) {
    weft_view words[] = {wf_words(t, 4, 0), wf_words(t, 6, 0), wf_words(t, 3, 0)};
    weft_binding bindings[] = {weft_bind_image(0, (weft_image){words[0].buffer, words[0].offset, 2,
                                                               2, 1, .format = WEFT_FORMAT_R32UI}),
                               weft_bind_image(0, (weft_image){words[1].buffer, words[1].offset, 3,
                                                               2, 1, .format = WEFT_FORMAT_R32UI}),
                               weft_bind_image(1, (weft_image){words[2].buffer, words[2].offset, 1,
                                                               1, 3, .format = WEFT_FORMAT_R32I})};
    bindings[1].element = 1;
    for (uint32_t which = 0; which < 3; which++) { /* the last is past the array's end */
        weft_arguments arguments = {bindings, WF_LENGTH(bindings), &which, sizeof which, {0}};
        WF_OK(t, weft_dispatch(t->queue, wf_kernel(t, "image/tally.comp"), weft_grid1(1 + which),
                               &arguments));
    }
    wf_expect_filled(t, "first counts", words[0], 4);
    wf_expect_filled(t, "second counts", words[1], 8);
    wf_expect_exact(t, "lowest", WEFT_TYPE_I32, words[2], (int32_t[]){-188, -189, -190});
}

/* ---- Sampling ---- */

static int wrap(int at, uint32_t extent, weft_address address) {
    int last = (int)extent - 1;
    if (address == WEFT_ADDRESS_REPEAT) {
        return (at % (int)extent + (int)extent) % (int)extent;
    }
    if (address == WEFT_ADDRESS_MIRROR) {
        at = wrap(at, 2 * extent, WEFT_ADDRESS_REPEAT);
        return at > last ? 2 * last + 1 - at : at;
    }
    return address == WEFT_ADDRESS_BORDER ? at : at < 0 ? 0 : at > last ? last : at;
}

/* One of the eight texels around a point, and its weight under a linear filter. */
static double corner(const picture *p, weft_sampler how, const float *point, const int *offset,
                     unsigned which, int at[3]) {
    const uint32_t extents[] = {p->image.width, p->image.height, p->image.depth};
    double weight = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        double u =
            (double)point[axis] * extents[axis] - (how.filter == WEFT_FILTER_LINEAR ? 0.5 : 0);
        int step = (int)(which >> axis & 1);
        if (axis == 2 && (p->image.depth == 1 || p->image.kind == WEFT_IMAGE_ARRAY)) {
            at[axis] = wrap((int)rintf(point[axis]), extents[axis], WEFT_ADDRESS_CLAMP);
            weight *= !step;
            break;
        }
        at[axis] = wrap((int)floor(u) + offset[axis] + step, extents[axis], how.address);
        weight *= step ? u - floor(u) : 1 - (u - floor(u));
    }
    return how.filter == WEFT_FILTER_LINEAR ? weight : which == 0;
}

static double sample(const picture *p, weft_sampler how, const float *point, const int *offset,
                     uint32_t c) {
    double sum = 0;
    for (unsigned which = 0; which < 8; which++) {
        int at[3];
        double weight = corner(p, how, point, offset, which, at);
        sum += weight * channel(p, at, c);
    }
    return sum;
}

static void check_samples(wf_test *t, layout of, uint32_t depth, weft_sampler how) {
    static const unsigned gathered[] = {2, 3, 1, 0};
    static const int none[3], offset[3] = {-7, 2, 1};
    wf_context(t, "%s, %u deep, filter %d, address %d", weft_format_name(of.format), depth,
               how.filter, how.address);
    picture p = random_picture(t, of, depth, 0);
    const double extents[] = {WIDTH, HEIGHT, depth, 1};
    float points[64][4];
    double want[64][4][4];
    for (size_t i = 0; i < 64; i++) {
        for (size_t axis = 0; axis < 4; axis++) { /* never on a texel's edge or centre */
            double halves = wf_random_below(t, 60) - 25.0 + wf_random_real(t, 0.1, 0.9);
            points[i][axis] = (float)(halves / 2 / extents[axis]);
        }
        for (uint32_t c = 0; c < 4; c++) {
            int at[3] = {(int)i % 8, (int)i / 8, depth > 1};
            want[i][0][c] = sample(&p, how, points[i], none, c);
            want[i][1][c] = sample(&p, how, points[i], offset, c);
            want[i][2][c] = channel(&p, at, c);
            corner(&p, (weft_sampler){.filter = WEFT_FILTER_LINEAR, .address = how.address},
                   points[i], none, gathered[c], at);
            want[i][3][c] = depth > 1 ? extents[c] : channel(&p, at, 1);
        }
    }
    for (size_t i = 0; how.coordinates == WEFT_COORDINATES_TEXELS && i < 64 * 4; i++) {
        points[i / 4][i % 4] *= (float)extents[i % 4];
    }
    weft_view results = wf_output(t, sizeof want / 2);
    weft_binding bindings[] = {
        weft_bind_image(0, p.image), weft_bind_sampler(depth > 1, how.filter, how.address),
        weft_bind(2, wf_input(t, points, sizeof points)), weft_bind(3, results)};
    bindings[1].sampler.coordinates = how.coordinates;
    dispatch(t, depth > 1 ? "image/sample.comp VOLUME" : "image/sample.comp", weft_grid1(1),
             bindings, WF_LENGTH(bindings));
    double range = of.type == WEFT_TYPE_U8 ? 1 : 255;
    wf_expect_near(t, "results", WEFT_TYPE_F32, results, &want[0][0][0],
                   (wf_tolerance){.absolute = 1e-5 * range});
}

static void sampling(wf_test *t) {
    for (unsigned i = 0; i < 4; i++) {
        check_samples(t, layouts[1 + 2 * (i % 3)], 1,
                      (weft_sampler){.filter = i % 2, .address = i / 2});
    }
}

static void sampling_volumes(wf_test *t) {
    check_samples(t, layouts[0], DEPTH,
                  (weft_sampler){.filter = WEFT_FILTER_LINEAR, .address = WEFT_ADDRESS_REPEAT});
    check_samples(t, layouts[4], DEPTH,
                  (weft_sampler){.filter = WEFT_FILTER_NEAREST, .address = WEFT_ADDRESS_CLAMP});
}

static void more_addressing(wf_test *t) {
    check_samples(t, layouts[1], 1,
                  (weft_sampler){.filter = WEFT_FILTER_LINEAR, .address = WEFT_ADDRESS_MIRROR});
    check_samples(t, layouts[4], DEPTH,
                  (weft_sampler){.filter = WEFT_FILTER_LINEAR, .address = WEFT_ADDRESS_BORDER});
    check_samples(
        t, layouts[5], 1,
        (weft_sampler){.address = WEFT_ADDRESS_REPEAT, .coordinates = WEFT_COORDINATES_TEXELS});
}

/* ---- Levels, layers and cubes ---- */

/* For each face, the directions along its rows, down its columns and outwards. */
static const int faces[6][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

static double along(int face, int axis, const double *direction) {
    const int *unit = faces[face][axis];
    return unit[0] * direction[0] + unit[1] * direction[1] + unit[2] * direction[2];
}

/* Gives the face that a direction points to, and the place on it from 0 to 1. */
static int hit_face(const double *direction, double place[2]) {
    int face = 0;
    for (int other = 1; other < 6; other++) {
        face = along(other, 2, direction) > along(face, 2, direction) ? other : face;
    }
    for (int axis = 0; axis < 2; axis++) {
        place[axis] = along(face, axis, direction) / along(face, 2, direction) / 2 + 0.5;
    }
    return face;
}

static void aim_at(int face, const double place[2], double *direction) {
    for (int n = 0; n < 3; n++) {
        direction[n] = (2 * place[0] - 1) * faces[face][0][n] +
                       (2 * place[1] - 1) * faces[face][1][n] + faces[face][2][n];
    }
}

/* Each of the four texels is found by the direction of its centre, so edges need no care. */
static double sample_cube(const picture *p, weft_filter filter, const float *point, uint32_t c) {
    double size = p->image.width, place[2], sum = 0;
    int face = hit_face((double[]){point[0], point[1], point[2]}, place);
    int cube = wrap((int)rintf(point[3]), p->image.depth / 6, WEFT_ADDRESS_CLAMP);
    for (int which = 0; which < (filter ? 4 : 1); which++) {
        double centre[2], direction[3], weight = 1;
        for (int axis = 0; axis < 2; axis++) {
            double u = place[axis] * size - (filter ? 0.5 : 0), part = filter ? u - floor(u) : 0;
            centre[axis] = (floor(u) + (which >> axis & 1) + 0.5) / size;
            weight *= which >> axis & 1 ? part : 1 - part;
        }
        aim_at(face, centre, direction);
        int reached = hit_face(direction, centre);
        sum += weight * channel(p,
                                (int[]){(int)(centre[0] * size), (int)(centre[1] * size),
                                        6 * cube + reached},
                                c);
    }
    return sum;
}

enum { LEVELS = 3 };

static double sample_levels(const picture *levels, weft_sampler how, const float *point,
                            double detail, uint32_t c) {
    static const int none[3];
    detail = fmin(fmax(how.mip_filter ? detail : round(detail), 0), LEVELS - 1);
    double sum = 0;
    for (int n = 0; n < LEVELS; n++) {
        const picture *p = &levels[n];
        sum += fmax(1 - fabs(detail - n), 0) * (p->image.kind == WEFT_IMAGE_CUBE
                                                    ? sample_cube(p, how.filter, point, c)
                                                    : sample(p, how, point, none, c));
    }
    return sum;
}

typedef struct probe {
    float point[4], detail, step, padding[2];
} probe;

/* Also gives the level of detail that the step along x stands for. */
static probe random_probe(wf_test *t, weft_image shape, double *detail) {
    probe made = {.detail = (float)(wf_random_below(t, 4) - 1.0 + wf_random_real(t, -0.4, 0.4)),
                  .step = (float)(exp2(wf_random_real(t, -1, 3)) / shape.width)};
    double texels = (double)made.step * shape.width;
    for (int axis = 0; axis < 4; axis++) {
        made.point[axis] = (float)wf_random_real(t, -0.5, 2.4);
    }
    if (shape.kind == WEFT_IMAGE_CUBE) { /* Near edges, but not corners, where any mean will do. */
        double place[2], direction[3], moved[2];
        int face = (int)wf_random_below(t, 6), axis = (int)wf_random_below(t, 2);
        place[axis] = wf_random_real(t, 0.01, 0.99);
        place[!axis] = wf_random_real(t, 0.26, 0.74);
        aim_at(face, place, direction);
        for (int n = 0; n < 3; n++) {
            made.point[n] = (float)(3 * direction[n]);
        }
        direction[0] += 1e-7 / 3;
        hit_face(direction, moved);
        made.step *= 6;
        texels *= 6 * hypot(moved[0] - place[0], moved[1] - place[1]) / 1e-7;
    }
    *detail = log2(texels);
    return made;
}

static void check_levels(wf_test *t, const char *kernel, layout of, weft_image shape,
                         weft_sampler how) {
    wf_context(t, "%s, filters %d and %d", kernel, how.filter, how.mip_filter);
    shape.format = of.format;
    shape.levels = LEVELS;
    size_t size = weft_image_size(shape);
    char *texels = wf_random_values(t, of.type, size / weft_type_size(of.type), 0, 255);
    picture levels[LEVELS];
    for (uint32_t n = 0; n < LEVELS; n++) {
        weft_image level = weft_image_level(shape, n);
        levels[n] = (picture){of, level, texels + level.offset};
    }
    probe probes[64];
    int32_t numbers[64];
    double want[64][4][4];
    bool cubes = shape.kind == WEFT_IMAGE_CUBE;
    for (int i = 0; i < 64; i++) {
        double detail;
        probes[i] = random_probe(t, shape, &detail);
        numbers[i] = i / 12 % LEVELS;
        const picture *named = &levels[numbers[i]];
        const double sizes[] = {named->image.width, named->image.height,
                                named->image.depth / (cubes ? 6.0 : 1), LEVELS};
        for (uint32_t c = 0; c < 4; c++) {
            want[i][0][c] = sample_levels(levels, how, probes[i].point, probes[i].detail, c);
            want[i][1][c] = sample_levels(levels, how, probes[i].point, detail, c);
            want[i][2][c] = cubes ? 0 : channel(named, (int[]){i % 3, i / 3 % 2, i / 6 % 2}, c);
            want[i][3][c] = sizes[c];
        }
    }
    weft_view view = wf_input(t, texels, size), results = wf_output(t, sizeof want / 2);
    shape.buffer = view.buffer;
    shape.offset = view.offset;
    const weft_binding bindings[] = {weft_bind_image(0, shape),
                                     {.type = WEFT_BINDING_SAMPLER, .sampler = how},
                                     weft_bind(1, wf_input(t, probes, sizeof probes)),
                                     weft_bind(2, wf_input(t, numbers, sizeof numbers)),
                                     weft_bind(3, results)};
    dispatch(t, kernel, weft_grid1(1), bindings, WF_LENGTH(bindings));
    wf_expect_near(t, "results", WEFT_TYPE_F32, results, &want[0][0][0],
                   (wf_tolerance){.absolute = 1e-4});
}

static const weft_sampler trilinear = {.filter = WEFT_FILTER_LINEAR,
                                       .mip_filter = WEFT_FILTER_LINEAR};

static void mip_levels(wf_test *t) {
    const weft_image layers = {.width = 7,
                               .height = 3,
                               .depth = 3,
                               .format = WEFT_FORMAT_R8,
                               .kind = WEFT_IMAGE_ARRAY,
                               .levels = LEVELS};
    WF_EQUAL(t, weft_image_level(layers, 1).offset, 64);
    WF_EQUAL(t, weft_image_size(layers), 64 + 12 + 3);
    WF_EQUAL(t, weft_image_size(weft_image_level(layers, LEVELS)), 0);
    check_levels(t, "image/levels.comp", layouts[0], layers, trilinear);
    check_levels(t, "image/levels.comp VOLUME", layouts[0],
                 (weft_image){.width = 5, .height = 2, .depth = 9},
                 (weft_sampler){.address = WEFT_ADDRESS_REPEAT});
}

static void cubes(wf_test *t) {
    const weft_image two = {.width = 9, .height = 9, .depth = 12, .kind = WEFT_IMAGE_CUBE};
    check_levels(t, "image/levels.comp CUBES", layouts[0], two, trilinear);
    check_levels(t, "image/levels.comp CUBES", layouts[0], two, (weft_sampler){0});
}

/* ---- The model ---- */

static void release_buffer(void *buffer) {
    weft_buffer_release(buffer);
}

static weft_image new_image(wf_test *t, weft_format format, uint32_t width, uint32_t height,
                            const void *data) {
    weft_image image;
    WF_OK(t, weft_image_create(t->queue, format, width, height, 1,
                               &(weft_buffer_options){.data = data}, &image));
    wf_defer(t, release_buffer, image.buffer);
    return image;
}

/* Samples the middle of `image` with the default sampler, from a graph, and gives the red value. */
static float middle_of(wf_test *t, weft_image image) {
    weft_view results = wf_output(t, 16);
    const weft_binding bindings[] = {weft_bind_image(0, image),
                                     weft_bind(2, wf_input(t, (float[]){0.5F, 0.5F, 0, 0}, 16)),
                                     weft_bind(3, results)};
    weft_graph *graph = NULL;
    wf_kernel(t, "image/sample.comp");
    WF_OK(t, weft_graph_begin(t->queue));
    dispatch(t, "image/sample.comp", weft_grid1(1), bindings, WF_LENGTH(bindings));
    WF_OK(t, weft_graph_end(t->queue, &graph));
    weft_status status = weft_graph_replay(t->queue, graph);
    weft_graph_release(graph);
    WF_OK(t, status);
    return *(const float *)wf_fetch(t, results);
}

static void created_and_recorded(wf_test *t) {
    WF_EQUAL(t, weft_format_size(WEFT_FORMAT_RGBA16F), 8);
    WF_EQUAL(t, weft_image_size(new_image(t, WEFT_FORMAT_R16F, 3, 5, NULL)), 30);
    WF_EXPECT(t, middle_of(t, new_image(t, WEFT_FORMAT_R32F, 3, 1, (float[]){1, 2, 3})) == 2);
    WF_EXPECT(t, middle_of(t, new_image(t, WEFT_FORMAT_R32F, 3, 3, NULL)) == 0);
    WF_EXPECT(t, middle_of(t, new_image(t, WEFT_FORMAT_R32F, 3, 0, NULL)) == 0);
}

static void stores_to_one_level(wf_test *t) {
    uint32_t counting[2 * 2 * 6], want[(4 + 2) * 6] = {0};
    for (uint32_t i = 0; i < WF_LENGTH(counting); i++) {
        counting[i] = i;
        want[4 * 6 + i / 4 * 2 + i % 2] = 600 + i / 4 * 4 + i % 2;
    }
    weft_view view = wf_input(t, counting, sizeof counting);
    weft_image cube = {view.buffer, view.offset, 2, 2, 6, WEFT_FORMAT_R32UI, WEFT_IMAGE_CUBE, 1};
    weft_image rows = {NULL, 0, 4, 1, 6, WEFT_FORMAT_R32UI, WEFT_IMAGE_ARRAY, 2};
    WF_OK(t, weft_image_create_like(t->queue, rows, NULL, &rows));
    wf_defer(t, release_buffer, rows.buffer);
    const weft_binding bindings[] = {weft_bind_image(0, cube),
                                     weft_bind_image(1, weft_image_level(rows, 1))};
    dispatch(t, "image/layers.comp", weft_grid1(1), bindings, WF_LENGTH(bindings));
    wf_expect_exact(t, "both levels", WEFT_TYPE_U32, weft_image_view(rows), want);
}

static void refusals(wf_test *t) {
    weft_view view = wf_words(t, 64, 0);
    weft_buffer *buffer = view.buffer;
    const struct {
        weft_binding binding;
        const char *words;
    } cases[] = {
        {weft_bind(0, view), "takes an image"},
        {weft_bind_sampler(0, WEFT_FILTER_LINEAR, WEFT_ADDRESS_CLAMP), "no image is bound"},
        {weft_bind_sampler(0, (weft_filter)9, WEFT_ADDRESS_CLAMP), "unknown"},
        {weft_bind_image(0, (weft_image){buffer, 0, 2, 2, 1, .format = WEFT_FORMAT_NONE}),
         "no format"},
        {weft_bind_image(0, (weft_image){buffer, 0, 2, 2, 1, .format = WEFT_FORMAT_R32UI}),
         "image of floats"},
        {weft_bind_image(0, (weft_image){buffer, 0, 2, 2, 2, .format = WEFT_FORMAT_R8}),
         "2D image"},
        {weft_bind_image(0, (weft_image){buffer, 8, 2, 2, 1, .format = WEFT_FORMAT_RGBA32F}),
         "multiple of 16"},
        {weft_bind_image(0, (weft_image){buffer, 0, 900, 900, 1, .format = WEFT_FORMAT_R8}),
         "outside its buffer"},
        {weft_bind_image(0,
                         (weft_image){buffer, 0, 3, 2, 1, .format = WEFT_FORMAT_R8, .levels = 3}),
         "at most 2 mip levels"},
        {weft_bind_image(0, (weft_image){buffer, 0, 2, 2, 1, .format = WEFT_FORMAT_R8,
                                         .kind = WEFT_IMAGE_CUBE}),
         "six square faces"},
    };
    for (size_t i = 0; i < WF_LENGTH(cases); i++) {
        const weft_binding bindings[] = {cases[i].binding, weft_bind(2, view), weft_bind(3, view)};
        weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
        WF_REFUSED(
            t,
            weft_dispatch(t->queue, wf_kernel(t, "image/sample.comp"), weft_grid1(1), &arguments),
            WEFT_ERROR_INVALID, cases[i].words);
    }
}

const wf_case wf_image_cases[] = {
    WF_CASE(every_format),
    WF_CASE(coded_formats),
    WF_CASE(volumes),
    WF_CASE(atomics),
    WF_CASE(sampling),
    WF_CASE(sampling_volumes),
    WF_CASE(more_addressing),
    WF_CASE(mip_levels),
    WF_CASE(cubes),
    WF_CASE(stores_to_one_level),
    WF_CASE(created_and_recorded),
    WF_CASE(refusals),
    {0},
};
