/* The shapes of images, and where a layer's windows lie on them. */
#include "kernels/neural/layer.h"

#include <inttypes.h>
#include <string.h>

#define MAX_EXTENT (1 << 30) /* with the padding, so that positions fit a kernel's int */

weft_tensor weft_tensor_from_nhwc(weft_tensor tensor) {
    if (tensor.rank != 3 && tensor.rank != 4) {
        tensor.fault = tensor.fault ? tensor.fault : "an NHWC view needs three or four axes";
        return tensor;
    }
    return weft_tensor_swap(weft_tensor_swap(tensor, -1, -2), -2, -3);
}

static weft_tensor with_batch(weft_tensor images) {
    const uint64_t shape[] = {1, images.shape[0], images.shape[1], images.shape[2]};
    return images.rank == 3 ? weft_tensor_broadcast(images, WF_IMAGE_AXES, shape) : images;
}

weft_status wf_take_images(weft_tensor *in) {
    WF_TRY(wf_check_tensor("the input", in, WF_SINGLE_TYPES));
    const weft_tensor images = with_batch(*in);
    if (images.rank != WF_IMAGE_AXES || images.shape[WF_CHANNELS] == 0 ||
        images.shape[WF_HEIGHT] == 0 || images.shape[WF_WIDTH] == 0) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the input has the shape %s, but must have [batch, channels, height, "
                       "width], of which only the batch may be empty or left out",
                       wf_describe_shape(in).text);
    }
    *in = images;
    return WEFT_OK;
}

weft_status wf_place_windows(wf_layer *layer, const uint32_t padding[2], const uint32_t extra[2],
                             bool ceil_mode, uint64_t channels) {
    layer->out = (weft_tensor){.rank = WF_IMAGE_AXES, .shape = {layer->in.shape[0], channels}};
    for (uint32_t i = 0; i < 2; i++) {
        wf_window *window = &layer->windows[i];
        const char *name = i == 0 ? "height" : "width";
        window->stride = (uint32_t)wf_max(window->stride, 1);
        window->dilation = (uint32_t)wf_max(window->dilation, 1);
        const uint64_t before_end = padding[i] + layer->in.shape[WF_HEIGHT + i];
        const uint64_t padded = before_end + padding[i] + extra[i];
        const uint64_t span = (wf_max(window->size, 1) - 1) * window->dilation + 1;
        if (wf_max(wf_max(padded, span), window->stride) > MAX_EXTENT) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "the padded %s, the window and the stride may each be up to 2^30", name);
        }
        const uint64_t reach = padded + (ceil_mode ? window->stride - 1 : 0);
        if (span > reach) {
            return wf_fail(WEFT_ERROR_INVALID,
                           "the window spans %" PRIu64 " pixels, but the padded %s is %" PRIu64,
                           span, name, padded);
        }
        uint64_t last = (reach - span) / window->stride;
        last -= ceil_mode && last * window->stride >= before_end; /* it would hold only padding */
        layer->out.shape[WF_HEIGHT + i] = window->size ? last + 1 : 1;
        window->start = -(int64_t)padding[i];
        window->end = (int64_t)(padded - padding[i]);
    }
    return WEFT_OK;
}

weft_status wf_give_shape(const wf_layer *layer, uint32_t rank, uint64_t shape[4]) {
    WF_REQUIRE(shape);
    memcpy(shape, layer->out.shape + WF_IMAGE_AXES - rank, rank * sizeof *shape);
    return WEFT_OK;
}

weft_status wf_take_output(wf_layer *layer, const weft_tensor *out, uint32_t rank) {
    weft_tensor wanted = {.rank = rank};
    WF_TRY(wf_give_shape(layer, rank, wanted.shape));
    WF_TRY(wf_check_output("the output", out, WF_SINGLE_TYPES));
    WF_TRY(wf_check_shape("the output", out, &wanted));
    layer->out = with_batch(*out);
    return WEFT_OK;
}

uint64_t wf_pixel_pitch(const weft_tensor *images) {
    const int64_t channels = (int64_t)images->shape[WF_CHANNELS];
    int64_t pitch = 0, pixels = 1;
    bool even = channels == 1 || images->strides[WF_CHANNELS] == 1;
    for (uint32_t axis = WF_IMAGE_AXES; axis-- > 0;) {
        if (axis != WF_CHANNELS && images->shape[axis] > 1) {
            pitch = pixels == 1 ? images->strides[axis] : pitch;
            even &= pitch >= channels && images->strides[axis] == pixels * pitch;
            pixels *= even ? (int64_t)images->shape[axis] : 1;
        }
    }
    return !even ? 0 : (uint64_t)(pixels == 1 ? channels : pitch);
}

bool wf_has_channel_runs(const weft_tensor *images, uint64_t count) {
    bool runs = images->strides[WF_CHANNELS] == 1 && images->shape[WF_CHANNELS] % count == 0 &&
                images->offset % (count * weft_type_size(images->type)) == 0;
    for (uint32_t axis = 0; axis < WF_IMAGE_AXES; axis++) {
        runs &= axis == WF_CHANNELS || (uint64_t)wf_step(images, axis) % count == 0;
    }
    return runs;
}
