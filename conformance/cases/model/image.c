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
    bool inside =
        (uint32_t)at[0] < WIDTH && (uint32_t)at[1] < HEIGHT && (uint32_t)at[2] < p->image.depth;
    return inside ? ((at[2] * HEIGHT + at[1]) * WIDTH + at[0]) * (int64_t)p->of.channels : -1;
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
    return at < 0 ? 0 : at > last ? last : at;
}

/* One of the eight texels around a point, and its weight under a linear filter. */
static double corner(const picture *p, weft_sampler how, const float *point, const int *offset,
                     unsigned which, int at[3]) {
    const uint32_t extents[] = {WIDTH, HEIGHT, p->image.depth};
    double weight = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        double u =
            (double)point[axis] * extents[axis] - (how.filter == WEFT_FILTER_LINEAR ? 0.5 : 0);
        int step = (int)(which >> axis & 1);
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
    weft_view results = wf_output(t, sizeof want / 2);
    const weft_binding bindings[] = {
        weft_bind_image(0, p.image), weft_bind_sampler(depth > 1, how.filter, how.address),
        weft_bind(2, wf_input(t, points, sizeof points)), weft_bind(3, results)};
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

/* No format stores more than one integer channel, so the others would be lost. */
static void several_integer_channels(wf_test *t) {
    const char *const sources[][2] = {
        {"k.comp", "#version 450\nlayout(local_size_x = 1) in;\n"
                   "layout(binding = 0, rgba8ui) uniform uimage2D t;\n"
                   "void main() { imageStore(t, ivec2(0), uvec4(1, 2, 3, 4)); }"},
        {"k.hlsl", "RWTexture2D<int2> t;\n"
                   "[numthreads(1, 1, 1)] void main() { t[uint2(0, 0)] = int2(1, 2); }"},
        {"k.hlsl", "Buffer<uint4> b; RWStructuredBuffer<uint> y;\n"
                   "[numthreads(1, 1, 1)] void main() { y[0] = b[1].y; }"},
    };
    for (size_t i = 0; i < WF_LENGTH(sources); i++) {
        weft_kernel_options options = {.source = {.path = sources[i][0], .code = sources[i][1]}};
        weft_kernel *kernel = NULL;
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_UNSUPPORTED,
                   "several channels");
    }
}

const wf_case wf_image_cases[] = {
    WF_CASE(every_format),
    WF_CASE(volumes),
    WF_CASE(atomics),
    WF_CASE(sampling),
    WF_CASE(sampling_volumes),
    WF_CASE(created_and_recorded),
    WF_CASE(refusals),
    WF_CASE(several_integer_channels),
    {0},
};
