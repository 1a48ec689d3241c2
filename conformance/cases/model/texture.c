/* Images in texture memory. They must give what buffer images give, which image.c holds against the
 * host, to within the coarser weights of texture units. */
#include "conformance/cases/steps.h"

#include <string.h>

enum { POINTS = 256, IMAGES = 7, ROW = 4 * (1 + IMAGES), WIDTH = 37, HEIGHT = 11 };

static void release_buffer(void *buffer) {
    weft_buffer_release(buffer);
}

static weft_image create(wf_test *t, weft_image shape, weft_memory memory, const void *texels) {
    weft_image image;
    const weft_buffer_options options = {.memory = memory, .data = texels};
    WF_OK(t, weft_image_create_like(t->queue, shape, &options, &image));
    wf_defer(t, release_buffer, image.buffer);
    return image;
}

/* Every device that has textures has one of this format. */
static void require_textures(wf_test *t) {
    weft_image shape = {.width = 4, .height = 4, .depth = 1, .format = WEFT_FORMAT_RGBA8};
    if (!weft_image_has_texture(create(t, shape, WEFT_MEMORY_TEXTURE, NULL))) {
        wf_test_skip(t, "the device has no texture memory");
    }
}

/* ---- Samples ---- */

/* No channel is beyond 2 in size. */
static void *random_texels(wf_test *t, weft_image shape) {
    size_t size = (weft_image_size(shape) + 3) / 4 * 4;
    const char *name = weft_format_name(shape.format);
    if (strstr(name, "16f") || strstr(name, "32f")) {
        weft_type type = strstr(name, "16f") ? WEFT_TYPE_F16 : WEFT_TYPE_F32;
        return wf_random_values(t, type, size / weft_type_size(type), -1, 1);
    }
    uint32_t *words = wf_random_bytes(t, size);
    for (size_t i = 0; shape.format == WEFT_FORMAT_RG11B10F && i < size / 4; i++) {
        words[i] &= ~(1U << 10 | 1U << 21 | 1U << 31);
    }
    return words;
}

typedef struct sampled {
    weft_image shape;
    weft_sampler sampler;
} sampled;

/* Runs the kernel on images in both kinds of memory, at points from `low` to `high`. */
static void compare_memories(wf_test *t, const char *path, const sampled *images, uint32_t count,
                             double low, double high) {
    const weft_kernel_options options = wf_kernel_options(t, path);
    weft_kernel *kernel = wf_kernel_or_skip(t, &options);
    const float *points = wf_random_values(t, WEFT_TYPE_F32, (size_t)POINTS * ROW, low, high);
    const void *texels[IMAGES];
    for (uint32_t i = 0; i < count; i++) {
        texels[i] = random_texels(t, images[i].shape);
    }
    const float *results[2];
    for (int textured = 0; textured < 2; textured++) {
        weft_view rows = wf_input(t, points, sizeof *points * POINTS * ROW);
        weft_binding bindings[1 + 2 * IMAGES] = {weft_bind(IMAGES, rows)};
        for (uint32_t i = 0; i < count; i++) {
            weft_memory memory = textured ? WEFT_MEMORY_TEXTURE : WEFT_MEMORY_DEVICE;
            bindings[1 + 2 * i] = weft_bind_image(i, create(t, images[i].shape, memory, texels[i]));
            bindings[2 + 2 * i] = weft_bind_sampler(i, WEFT_FILTER_NEAREST, WEFT_ADDRESS_CLAMP);
            bindings[2 + 2 * i].sampler = images[i].sampler;
        }
        const weft_arguments arguments = {.bindings = bindings, .binding_count = 1 + 2 * count};
        WF_OK(t, weft_dispatch_threads(t->queue, kernel, weft_grid1(POINTS), &arguments));
        results[textured] = wf_fetch(t, rows);
    }
    for (size_t i = 0; i < (size_t)POINTS * ROW; i++) {
        size_t column = i % ROW / 4;
        const sampled *of = &images[column - 1 < count ? column - 1 : 0];
        /* A weight has 8 bits, on up to three axes, between texels that may be 2 apart. An sRGB
         * colour need only be within half a step, and a filtered one may be rounded to 8 bits. */
        double bound = of->sampler.filter == WEFT_FILTER_LINEAR     ? 6 / 256.0
                       : of->shape.format == WEFT_FORMAT_RGBA8_SRGB ? 5e-3
                                                                    : 2e-5;
        if (!wf_is_near(WEFT_TYPE_F32, results[1], i, results[0][i],
                        column - 1 < count ? bound : 0)) {
            const float *at = points + i / ROW * ROW;
            wf_test_fail(
                t, "result %zu (%s), channel %zu, at (%g, %g, %g, %g): %g, and from a buffer %g",
                column, weft_format_name(of->shape.format), i % 4, at[0], at[1], at[2], at[3],
                results[1][i], results[0][i]);
        }
    }
}

/* Each format gets another sampler. */
static void formats(wf_test *t) {
    static const weft_format all[][IMAGES] = {
        {WEFT_FORMAT_R8, WEFT_FORMAT_RGBA8, WEFT_FORMAT_R16F, WEFT_FORMAT_RGBA16F, WEFT_FORMAT_R32F,
         WEFT_FORMAT_RGBA32F, WEFT_FORMAT_RG8},
        {WEFT_FORMAT_RG16F, WEFT_FORMAT_RG32F, WEFT_FORMAT_RGBA8_SRGB, WEFT_FORMAT_R16,
         WEFT_FORMAT_RG16, WEFT_FORMAT_RGBA16, WEFT_FORMAT_R8_SNORM},
        {WEFT_FORMAT_RG8_SNORM, WEFT_FORMAT_RGBA8_SNORM, WEFT_FORMAT_R16_SNORM,
         WEFT_FORMAT_RG16_SNORM, WEFT_FORMAT_RGBA16_SNORM, WEFT_FORMAT_RGB10A2,
         WEFT_FORMAT_RG11B10F},
    };
    require_textures(t);
    for (uint32_t set = 0, n = 0; set < WF_LENGTH(all); set++) {
        sampled images[IMAGES];
        for (uint32_t i = 0; i < IMAGES; i++, n++) {
            images[i] = (sampled){
                {.width = i == 1 ? 64 : WIDTH, .height = HEIGHT, .depth = 1, .format = all[set][i]},
                {.filter = n % 2, .address = n / 2 % 4}};
        }
        compare_memories(t, "image/texture_formats.comp", images, IMAGES, -1.2, 2.2);
    }
}

static void compare_kinds(wf_test *t, const char *path, weft_sampler sampler, double high) {
    const weft_format half = WEFT_FORMAT_RGBA16F;
    sampled images[] = {
        {{.width = WIDTH, .height = 1, .depth = 1, .format = half}, sampler},
        {{.width = WIDTH, .height = HEIGHT, .depth = 1, .format = WEFT_FORMAT_RGBA8}, sampler},
        {{.width = 6, .height = 5, .depth = 3, .format = half, .kind = WEFT_IMAGE_ARRAY}, sampler},
        {{.width = 6, .height = 5, .depth = 4, .format = half}, sampler},
        {{.width = 16,
          .height = 16,
          .depth = 6,
          .format = half,
          .kind = WEFT_IMAGE_CUBE,
          .levels = 2},
         {.filter = WEFT_FILTER_LINEAR}},
        {{.width = WIDTH, .height = HEIGHT, .depth = 1, .format = WEFT_FORMAT_R8, .levels = 6},
         sampler},
    };
    if (sampler.filter ==
        WEFT_FILTER_NEAREST) { /* OpenCL has no levels, so the other run has none. */
        images[2].shape.levels = images[3].shape.levels = 3;
    }
    require_textures(t);
    compare_memories(t, path, images, WF_LENGTH(images), -high / 2, high);
}

static void kinds(wf_test *t) {
    const weft_sampler sampler = {.filter = WEFT_FILTER_LINEAR,
                                  .address = WEFT_ADDRESS_MIRROR,
                                  .mip_filter = WEFT_FILTER_LINEAR};
    compare_kinds(t, "image/texture_kinds.comp", sampler, 3);
}

static void kinds_in_texels(wf_test *t) {
    const weft_sampler sampler = {.address = WEFT_ADDRESS_BORDER,
                                  .coordinates = WEFT_COORDINATES_TEXELS};
    compare_kinds(t, "image/texture_kinds.comp SWAPS", sampler, 6);
}

/* ---- Samples see every write ---- */

enum { TEXELS = WIDTH * HEIGHT + 1 }; /* with one of padding, for whole words */

static const weft_image plane = {
    .width = WIDTH, .height = HEIGHT, .depth = 1, .format = WEFT_FORMAT_R16F};

/* Texel i holds `first` + i. */
static void *ramp(wf_test *t, int first) {
    void *texels = wf_scratch(t, sizeof(uint16_t) * TEXELS);
    for (int i = 0; i < TEXELS; i++) {
        wf_store_real(WEFT_TYPE_F16, texels, (size_t)i, first + i);
    }
    return texels;
}

static void step(wf_test *t, weft_queue *queue, weft_image to, weft_image from) {
    const weft_binding bindings[] = {weft_bind_image(0, from),
                                     weft_bind_sampler(0, WEFT_FILTER_NEAREST, WEFT_ADDRESS_REPEAT),
                                     weft_bind_image(1, to)};
    const weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    WF_OK(t, weft_dispatch_threads(queue, wf_kernel(t, "image/texture_step.comp"),
                                   weft_grid2(to.width, to.height), &arguments));
}

/* The image is what that many steps make of `start`. */
static void expect_steps(wf_test *t, weft_image image, const void *start, uint32_t steps) {
    const void *got = wf_fetch(t, weft_image_view(image));
    for (uint32_t i = 0; i < image.width * image.height; i++) {
        uint32_t x = i % image.width, from = i - x + (x + image.width - steps) % image.width;
        WF_EQUAL(t, (uint64_t)wf_load_real(WEFT_TYPE_F16, got, i),
                 (uint64_t)wf_load_real(WEFT_TYPE_F16, start, from) + steps);
    }
}

static void expect_sampled(wf_test *t, const char *after, weft_image image, const void *texels) {
    wf_context(t, "after %s", after);
    weft_image result = create(t, image, WEFT_MEMORY_DEVICE, NULL);
    step(t, t->queue, result, image);
    expect_steps(t, result, texels, 1);
}

/* This holds on a device with no textures too. */
static void writes(wf_test *t) {
    weft_image image = create(t, plane, WEFT_MEMORY_TEXTURE, NULL);
    weft_view view = weft_image_view(image);
    uint16_t *want = wf_scratch(t, sizeof *want * TEXELS);
    expect_sampled(t, "creation", image, want);
    WF_OK(t, weft_write(t->queue, view, ramp(t, 1)));
    expect_sampled(t, "a write", image, ramp(t, 1));
    WF_OK(t, weft_copy(t->queue, view, wf_input(t, ramp(t, 2), view.size)));
    expect_sampled(t, "a copy", image, ramp(t, 2));
    WF_OK(t, weft_fill(t->queue, weft_slice(image.buffer, 40, 80), 0));
    want = ramp(t, 2);
    memset(want + 20, 0, 80);
    expect_sampled(t, "a fill", image, want);

    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_write(t->queue, view, ramp(t, 3)));
    WF_OK(t, weft_graph_replay(t->queue, wf_end_graph(t, t->queue)));
    expect_sampled(t, "a graph", image, ramp(t, 3));
    if (t->info->features & WEFT_FEATURE_UNIFIED_MEMORY) {
        void *bytes = NULL;
        WF_OK(t, weft_buffer_map(image.buffer, &bytes));
        memcpy(bytes, ramp(t, 4), view.size);
        expect_sampled(t, "a write to the mapping", image, ramp(t, 4));
    }
}

static void ping_pong(wf_test *t) {
    weft_queue *queues[] = {t->queue, wf_queue(t)};
    weft_image pair[] = {create(t, plane, WEFT_MEMORY_TEXTURE, ramp(t, 0)),
                         create(t, plane, WEFT_MEMORY_TEXTURE, NULL)};
    for (uint32_t i = 0; i < 12; i++) {
        step(t, queues[i / 3 % 2], pair[!(i % 2)], pair[i % 2]);
    }
    expect_steps(t, pair[0], ramp(t, 0), 12);
}

/* The graph is recorded with buffer images, and then gets textures, and then buffers again. */
static void graph(wf_test *t) {
    weft_image a = create(t, plane, WEFT_MEMORY_DEVICE, NULL),
               b = create(t, plane, WEFT_MEMORY_DEVICE, NULL);
    WF_OK(t, weft_graph_begin(t->queue));
    step(t, t->queue, b, a);
    step(t, t->queue, a, b);
    weft_graph *recorded = wf_end_graph(t, t->queue);
    for (int round = 0; round < 4; round++) {
        weft_memory memory = round % 3 ? WEFT_MEMORY_TEXTURE : WEFT_MEMORY_DEVICE;
        weft_image first = create(t, plane, memory, ramp(t, round));
        WF_OK(t, weft_graph_set_buffer(recorded, a.buffer, first.buffer));
        WF_OK(t, weft_graph_set_buffer(recorded, b.buffer, create(t, plane, memory, NULL).buffer));
        for (int i = 0; i < 4; i++) {
            WF_OK(t, weft_graph_replay(t->queue, recorded));
        }
        expect_steps(t, first, ramp(t, round), 8);
    }
}

static void release_in_flight(wf_test *t) {
    weft_image results[6];
    for (int i = 0; i < 6; i++) {
        weft_image image;
        const weft_buffer_options options = {.memory = WEFT_MEMORY_TEXTURE, .data = ramp(t, i)};
        results[i] = create(t, plane, WEFT_MEMORY_DEVICE, NULL);
        WF_OK(t, weft_image_create_like(t->queue, plane, &options, &image));
        step(t, t->queue, results[i], image);
        weft_buffer_release(image.buffer);
    }
    for (int i = 0; i < 6; i++) {
        expect_steps(t, results[i], ramp(t, i), 1);
    }
}

/* What no texture holds is sampled from the buffer. */
static void without_texture(wf_test *t) {
    weft_image image = create(t, plane, WEFT_MEMORY_TEXTURE, ramp(t, 0)), turned = image,
               part = image;
    turned.width = HEIGHT;
    turned.height = WIDTH;
    part.height--;
    WF_EXPECT(t, !weft_image_has_texture(turned) && !weft_image_has_texture(part));
    expect_sampled(t, "swapping the extents", turned, ramp(t, 0));
    expect_sampled(t, "dropping a row", part, ramp(t, 0));

    weft_image wide = plane, empty = plane;
    wide.width = 1 << 20;
    wide.height = empty.height = 1;
    empty.width = 0;
    wide = create(t, wide, WEFT_MEMORY_TEXTURE, NULL);
    WF_EXPECT(t, !weft_image_has_texture(wide) && !weft_image_has_texture((weft_image){0}));
    WF_EXPECT(t, !weft_image_has_texture(create(t, empty, WEFT_MEMORY_TEXTURE, NULL)));
    step(t, t->queue, image, wide);
    weft_view stepped = weft_slice(image.buffer, 0, 4 * sizeof(uint16_t));
    wf_expect_filled(t, "ones", stepped, 0x3C003C00);

    weft_buffer *buffer = NULL;
    const weft_buffer_options options = {.memory = WEFT_MEMORY_TEXTURE};
    WF_REFUSED(t, weft_buffer_create(t->queue, 4, &options, &buffer), WEFT_ERROR_INVALID,
               "weft_image_create");
}

const wf_case wf_texture_cases[] = {
    WF_CASE(formats),
    WF_CASE(kinds),
    WF_CASE(kinds_in_texels),
    WF_CASE(writes),
    WF_CASE(ping_pong),
    WF_CASE(graph),
    WF_CASE(release_in_flight),
    WF_CASE(without_texture),
    {0},
};
