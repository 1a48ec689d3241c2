#include "conformance/cases/ops/mirror.h"

wf_mirrored wf_mirror(wf_test *t, weft_type type, uint32_t rank, const uint64_t *shape,
                      bool strided, uint32_t skew) {
    const size_t size = weft_type_size(type);
    uint32_t order[WEFT_MAX_AXES];
    for (uint32_t i = 0; i < rank; i++) {
        uint32_t other = strided ? wf_random_below(t, i + 1) : i;
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
    wf_mirrored m = {.tensor = {.type = type, .rank = rank}};
    uint64_t count = 1, origin = 0;
    for (uint32_t i = rank; i-- > 0;) {
        const uint32_t axis = order[i];
        const uint64_t stride = count * (strided && wf_random_below(t, 4) == 0 ? 2 : 1);
        const bool backwards = strided && shape[axis] && wf_random_below(t, 4) == 0;
        m.tensor.shape[axis] = shape[axis];
        m.tensor.strides[axis] = backwards ? -(int64_t)stride : (int64_t)stride;
        origin += backwards ? (shape[axis] - 1) * stride : 0;
        count = stride * (shape[axis] + (strided ? 4 * wf_random_below(t, 4) / 3 : 0));
    }
    m.host = wf_random_bytes(t, count * size);
    m.storage = wf_guarded(t, m.host, count * size, skew * (uint32_t)size);
    m.tensor.buffer = m.storage.buffer;
    m.tensor.offset = m.storage.offset + origin * size;
    return m;
}

void wf_mirror_upload(wf_test *t, const wf_mirrored *m) {
    WF_OK(t, weft_write(t->queue, m->storage, m->host));
}

void wf_mirror_integers(wf_test *t, const wf_mirrored *m, int64_t low, int64_t high) {
    weft_type type = m->tensor.type;
    type = type == WEFT_TYPE_C64 ? WEFT_TYPE_F32 : type == WEFT_TYPE_C128 ? WEFT_TYPE_F64 : type;
    for (size_t i = 0; i < m->storage.size / weft_type_size(type); i++) {
        const int64_t value = low + wf_random_below(t, (uint32_t)(high - low));
        if (wf_is_float(type)) {
            wf_store_real(type, m->host, i, (double)value);
        } else {
            wf_store_bits(type, m->host, i, (uint64_t)value);
        }
    }
    wf_mirror_upload(t, m);
}

void wf_expect_mirrored(wf_test *t, const char *what, const wf_mirrored *m) {
    const weft_type type = m->tensor.type >= WEFT_TYPE_C64 ? WEFT_TYPE_U64 : m->tensor.type;
    wf_expect_exact(t, what, type, m->storage, m->host);
}

void wf_unravel(const weft_tensor *tensor, uint64_t i, uint64_t *indices) {
    for (uint32_t axis = tensor->rank; axis-- > 0; i /= tensor->shape[axis]) {
        indices[axis] = i % tensor->shape[axis];
    }
}

size_t wf_place_in(const wf_mirrored *m, const uint64_t *indices) {
    const weft_tensor *tensor = &m->tensor;
    uint64_t place = (tensor->offset - m->storage.offset) / weft_type_size(tensor->type);
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        place += tensor->shape[axis] == 1 ? 0 : indices[axis] * (uint64_t)tensor->strides[axis];
    }
    return place;
}
