/* Sampling, from texture memory and from buffers. */
#include "bench/areas/areas.h"
#include "bench/blur.h"

#include <inttypes.h>
#include <math.h>

enum { IN_TEXTURE, IN_BUFFER, REWRITTEN };
enum { CHECKED_TEXELS = 4096 };

static void prepare_blur(wf_trial *trial) {
    uint64_t count = trial->size[0] * trial->size[1];
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_U32, count);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_U32, count);
    trial->work.bytes = 8.0 * (double)count;
}

/* ---- The right result ---- */

static double channel_at(const wf_trial *trial, double x, double y, unsigned channel) {
    uint64_t column = (uint64_t)fmin(fmax(x, 0), (double)trial->size[0] - 1);
    uint64_t row = (uint64_t)fmin(fmax(y, 0), (double)trial->size[1] - 1);
    return (uint32_t)wf_tensor_value(&trial->in[0], row * trial->size[0] + column) >> 8 * channel &
           255;
}

static double blurred_channel(const wf_trial *trial, uint64_t column, uint64_t row,
                              unsigned channel) {
    double sum = 0;
    for (int i = -1; i <= 1; i++) {
        for (int j = -1; j <= 1; j++) {
            double x = (double)column + WF_BLUR_SPACING * (double)i, left = floor(x);
            double y = (double)row + WF_BLUR_SPACING * (double)j, top = floor(y);
            for (int corner = 0; corner < 4; corner++) {
                double weight =
                    (corner & 1 ? x - left : 1 - x + left) * (corner & 2 ? y - top : 1 - y + top);
                sum +=
                    weight * channel_at(trial, left + (corner & 1), top + (corner >> 1), channel);
            }
        }
    }
    return sum / 9;
}

void wf_verify_blur(wf_trial *trial, void *state) {
    (void)state;
    uint8_t *texels = wf_trial_allocate(trial, trial->out.view.size);
    if (!texels || !wf_trial_call(trial, weft_read(trial->queue, trial->out.view, texels))) {
        return;
    }
    for (uint32_t i = 0; i < CHECKED_TEXELS; i++) {
        uint64_t at = i == 1 ? trial->out.count - 1 : wf_scramble(i) % trial->out.count;
        double want = blurred_channel(trial, at % trial->size[0], at / trial->size[0], i % 4);
        /* A sample may be rounded to 8 bits, and then the mean is. */
        if (fabs(texels[4 * at + i % 4] - want) > 2) {
            wf_trial_fault(trial, WF_FAILED, "wrong result: texel %" PRIu64 " has %d, not %.1f", at,
                           texels[4 * at + i % 4], want);
        }
    }
}

/* ---- Weft's way ---- */

typedef struct blur {
    weft_kernel *kernel;
    weft_image frame;
} blur;

static void open_blur(wf_trial *trial, void *state) {
    blur *own = state;
    bool textured = trial->benchmark->variant != IN_BUFFER;
    const weft_buffer_options options = {.memory =
                                             textured ? WEFT_MEMORY_TEXTURE : WEFT_MEMORY_DEVICE};
    own->kernel = wf_trial_kernel(trial, "blur.comp", (weft_kernel_options){0});
    if (wf_trial_call(trial,
                      weft_image_create(trial->queue, WEFT_FORMAT_RGBA8, (uint32_t)trial->size[0],
                                        (uint32_t)trial->size[1], 1, &options, &own->frame))) {
        wf_trial_call(trial,
                      weft_copy(trial->queue, weft_image_view(own->frame), trial->in[0].view));
    }
}

static void run_blur(wf_trial *trial, void *state) {
    const blur *own = state;
    weft_image frame = own->frame, blurred = frame;
    blurred.buffer = trial->out.view.buffer;
    blurred.offset = trial->out.view.offset;
    if (trial->benchmark->variant == REWRITTEN) { /* Any write costs a load of the whole texture. */
        uint32_t first = (uint32_t)wf_tensor_value(&trial->in[0], 0);
        wf_trial_call(trial,
                      weft_fill(trial->queue, weft_slice(frame.buffer, 0, sizeof first), first));
    }
    const float push[] = {1 / (float)frame.width, 1 / (float)frame.height, WF_BLUR_SPACING};
    const weft_binding bindings[] = {weft_bind_image(0, frame),
                                     weft_bind_sampler(0, WEFT_FILTER_LINEAR, WEFT_ADDRESS_CLAMP),
                                     weft_bind_image(1, blurred)};
    const weft_arguments arguments = {bindings, 3, push, sizeof push, {0}};
    wf_trial_call(trial, weft_dispatch_threads(trial->queue, own->kernel,
                                               weft_grid2(frame.width, frame.height), &arguments));
}

static void close_blur(wf_trial *trial, void *state) {
    (void)trial;
    weft_buffer_release(((blur *)state)->frame.buffer);
}

static const wf_implementation weft = {
    .name = "weft",
    .state_size = sizeof(blur),
    .open = open_blur,
    .run = run_blur,
    .verify = wf_verify_blur,
    .close = close_blur,
};

#define BLUR(name, kind)                                                                           \
    {                                                                                              \
        name, {3840, 2160}, {640, 360}, prepare_blur, .implementations = {&weft, &wf_cuda_blur},   \
                                                      .variant = (kind)                            \
    }

const wf_benchmark wf_image_benchmarks[] = {
    BLUR("image/blur", IN_TEXTURE),
    BLUR("image/blur_rewritten", REWRITTEN),
    BLUR("image/blur_buffer", IN_BUFFER),
    {0},
};
