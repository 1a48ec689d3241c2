/* Gather and scatter. Both walk the elements of one tensor, and find a partner for each in another,
 * the table, by its index on one axis. */
#include "kernels/index/index.h"

/* These have the values of index.comp. */
typedef enum direction { GATHER, SCATTER, SCATTER_ADD } direction;

/* All have one shape, but for the table's indexed axis. PASSED tells where a part starts. */
enum { WALKED, INDICES, TABLE, PASSED, TENSOR_COUNT };

typedef struct indexing {
    direction direction;
    weft_view length;
    /* The window of the table's indexed axis that a dispatch binds. */
    uint64_t first, extent;
    int64_t stride;
} indexing;

/* Widens the elements of index 0 to those of the whole window, and tells where they then start. */
static weft_array window_of(const indexing *x, const weft_tensor *table, uint32_t *origin) {
    const uint64_t size = weft_type_size(table->type);
    const uint64_t reach = (x->extent - 1) * (uint64_t)(x->stride < 0 ? -x->stride : x->stride);
    weft_array array = wf_array_of(table);
    *origin = x->stride < 0 ? (uint32_t)reach : 0;
    array.view.offset -= *origin * size;
    array.view.size += reach * size;
    return array;
}

/* The table has a stride of 0 on its indexed axis here, so its layout gives the place of index 0.
 */
static weft_status launch_part(wf_op *op, const weft_tensor *parts, void *context) {
    const indexing *x = context;
    struct {
        uint32_t first[2], count, extent, origin, stride;
    } push = {{(uint32_t)x->first, (uint32_t)(x->first >> 32)},
              (uint32_t)wf_count(parts),
              (uint32_t)x->extent,
              .stride = (uint32_t)x->stride};
    wf_strided arrays[] = {wf_strided_of(&parts[WALKED]), wf_strided_of(&parts[INDICES]),
                           wf_strided_of(&parts[TABLE])};
    arrays[TABLE].array = window_of(x, &parts[TABLE], &push.origin);
    const uint32_t last = parts->rank - 1;
    const bool wide = wf_has_quads(&arrays[WALKED]) && !wf_is(parts->type, WF_COMPLEX_TYPES);
    /* Neighbouring atomics are fastest from neighbouring invocations, so they take no quads. */
    const bool in_quads = wide && x->direction != SCATTER_ADD && parts->shape[last] % 4 == 0 &&
                          parts[INDICES].strides[last] == 0 && parts[TABLE].strides[last] == 1 &&
                          x->stride % 4 == 0 && wf_has_quads(&arrays[TABLE]);
    const uint32_t quads = in_quads && !op->cpu && weft_type_size(parts->type) <= 2 ? 2 : 1;
    const wf_launch launch = {
        .file = "index/index.comp",
        .defines = {{"DIRECTION", x->direction}},
        .group_size = wf_group_size(op, 256),
        .constants = {quads},
        .access = in_quads ? WF_WIDE : WF_NARROW,
        .value_type = WEFT_TYPE_U32,
        .strided = arrays,
        .array_count = WF_COUNT(arrays),
        .push = &push,
        .push_size = sizeof push,
        .length = x->length,
        .length_passed = parts[PASSED].offset,
    };
    return wf_op_launch(op, &launch,
                        weft_grid1(wf_divide_up(push.count, 4 * quads * launch.group_size)));
}

static uint32_t farthest_axis(const weft_tensor *tensor) {
    uint32_t best = 0;
    for (uint32_t axis = 1; axis < tensor->rank; axis++) {
        bool farther = (tensor->shape[axis] - 1) * wf_stride_size(tensor, axis) >
                       (tensor->shape[best] - 1) * wf_stride_size(tensor, best);
        best = farther ? axis : best;
    }
    return best;
}

/* Halves the table until it fits a binding. On its indexed axis that makes two windows, each of
 * which sees all the indices; on any other, the other tensors are halved along with it. */
static weft_status run_windows(wf_op *op, indexing x, const weft_tensor *tensors, uint32_t axis) {
    const weft_tensor *table = &tensors[TABLE];
    weft_tensor parts[TENSOR_COUNT] = {tensors[0], tensors[1], tensors[2], tensors[3]};
    if (wf_reach_of(table).span <= wf_piece_length(op, &(weft_array){.type = table->type}, 1)) {
        x.extent = table->shape[axis];
        x.stride = x.extent > 1 ? table->strides[axis] : 0;
        parts[TABLE].shape[axis] = parts[WALKED].shape[axis];
        parts[TABLE].strides[axis] = 0;
        wf_order_axes(parts, TENSOR_COUNT, 0, parts->rank);
        return wf_each_part(op, parts, TENSOR_COUNT, launch_part, &x);
    }
    const uint32_t cut = farthest_axis(table);
    const uint64_t half = wf_power_of_two_up(table->shape[cut]) / 2;
    for (uint64_t first = 0; first <= half; first += half) {
        for (size_t i = 0; i < TENSOR_COUNT; i++) {
            parts[i] = tensors[i];
            if (i == TABLE || cut != axis) {
                wf_narrow(&parts[i], cut, first, first ? table->shape[cut] - half : half);
            }
        }
        x.first += cut == axis ? first : 0;
        WF_TRY(run_windows(op, x, parts, axis));
    }
    return WEFT_OK;
}

/* The real or the imaginary parts of a complex tensor. */
static weft_tensor component_of(weft_tensor tensor, uint64_t which) {
    tensor.type = tensor.type == WEFT_TYPE_C64 ? WEFT_TYPE_F32 : WEFT_TYPE_F64;
    tensor.offset += which * weft_type_size(tensor.type);
    for (uint32_t axis = 0; axis < tensor.rank; axis++) {
        tensor.strides[axis] *= 2;
    }
    return tensor;
}

static weft_status run(wf_op *op, indexing x, weft_tensor *tensors, uint32_t axis) {
    weft_tensor *walked = &tensors[WALKED], *table = &tensors[TABLE];
    if (x.direction == SCATTER_ADD && wf_is(table->type, WF_COMPLEX_TYPES)) {
        for (uint64_t which = 0; which < 2; which++) {
            weft_tensor parts[TENSOR_COUNT] = {component_of(*walked, which), tensors[INDICES],
                                               component_of(*table, which)};
            WF_TRY(run(op, x, parts, axis));
        }
        return WEFT_OK;
    }
    if (x.direction != SCATTER_ADD && walked->type == table->type &&
        weft_type_size(table->type) <= 8) {
        walked->type = table->type = wf_bits_type(table->type);
    }
    WF_TRY(wf_check_arithmetic(op, walked->type));
    WF_TRY(wf_check_arithmetic(op, table->type));
    tensors[PASSED] = wf_axis_indices(walked, 0);
    return run_windows(op, x, tensors, axis);
}

/* A complex tensor goes only with one of its own type. */
static unsigned types_for(const weft_tensor *out) {
    return wf_is(out->type, WF_COMPLEX_TYPES) ? WF_TYPE_BIT(out->type) : WF_NUMBER_TYPES;
}

/* The extent that an input has on an axis of `like`, once it is broadcast. */
static uint64_t extent_on(const weft_tensor *input, const weft_tensor *like, uint32_t axis) {
    uint32_t own = axis + input->rank - like->rank;
    return own < wf_min(input->rank, WEFT_MAX_AXES) ? input->shape[own] : 1;
}

weft_status wf_gather(wf_op *op, weft_tensor out, weft_tensor in, weft_tensor indices, int axis) {
    indexing x = {.direction = GATHER};
    uint32_t along = 0;
    WF_TRY(wf_check_output("the output", &out, WF_ALL_TYPES | WF_WITH_LENGTH));
    WF_TRY(wf_check_axis(&out, axis, &along));
    weft_tensor like = out;
    like.shape[along] = extent_on(&in, &out, along);
    weft_tensor tensors[TENSOR_COUNT] = {out, indices, in};
    WF_TRY(wf_check_input("the input", &tensors[TABLE], types_for(&out), &like));
    WF_TRY(wf_check_input("the tensor of indices", &tensors[INDICES],
                          WF_INTEGER_TYPES | WF_WITH_LENGTH, &out));
    WF_TRY(wf_find_length(tensors, TABLE, &x.length));
    WF_TRY(wf_check_length_apart(x.length, &out));
    if (wf_count(&out) == 0) {
        return WEFT_OK;
    }
    if (like.shape[along] == 0) {
        weft_array zero; /* every index is outside, as if the table had one element of 0 */
        WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, 4, &zero));
        WF_TRY(wf_op_clear(op, zero));
        like.shape[along] = 1;
        tensors[TABLE] = weft_tensor_broadcast(weft_tensor_of(zero.view, in.type, 0, NULL),
                                               like.rank, like.shape);
    }
    WF_TRY(wf_keep_apart(op, &tensors[TABLE], &out, false));
    WF_TRY(wf_keep_apart(op, &tensors[INDICES], &out, false));
    return run(op, x, tensors, along);
}

/* Sums of narrow types are made in a wider copy, and so are rounded only once. */
static weft_status add_in_wider_copy(wf_op *op, indexing x, weft_tensor *tensors, uint32_t axis,
                                     weft_type type) {
    const weft_tensor out = tensors[TABLE];
    WF_TRY(wf_scratch_like(op, type, &out, &tensors[TABLE]));
    WF_TRY(wf_copy(op, &tensors[TABLE], &out));
    WF_TRY(run(op, x, tensors, axis));
    return wf_copy(op, &out, &tensors[TABLE]);
}

static weft_status check_sums(const wf_op *op, weft_type type) {
    if ((type == WEFT_TYPE_F64 || type == WEFT_TYPE_C128) &&
        !(op->features & (WEFT_FEATURE_ATOMIC_FLOAT64 | WEFT_FEATURE_ATOMIC_INT64))) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s needs the feature %s, which %s lacks",
                       weft_type_name(type), weft_feature_name(WEFT_FEATURE_ATOMIC_INT64),
                       op->device->name);
    }
    return WEFT_OK;
}

static weft_status scatter(wf_op *op, direction how, weft_tensor out, weft_tensor in,
                           weft_tensor indices, int axis) {
    indexing x = {.direction = how};
    uint32_t along = 0;
    WF_TRY(wf_check_output("the output", &out, WF_ALL_TYPES));
    WF_TRY(wf_check_axis(&out, axis, &along));
    weft_tensor like = out;
    const uint64_t extent = extent_on(&indices, &out, along);
    like.shape[along] = extent == 1 ? extent_on(&in, &out, along) : extent;
    weft_tensor tensors[TENSOR_COUNT] = {in, indices, out};
    WF_TRY(wf_check_input("the input", &tensors[WALKED], types_for(&out) | WF_WITH_LENGTH, &like));
    WF_TRY(wf_check_input("the tensor of indices", &tensors[INDICES],
                          WF_INTEGER_TYPES | WF_WITH_LENGTH, &like));
    WF_TRY(wf_find_length(tensors, TABLE, &x.length));
    WF_TRY(wf_check_length_apart(x.length, &out));
    WF_TRY(how == SCATTER_ADD ? check_sums(op, out.type) : WEFT_OK);
    if (wf_count(&out) == 0 || wf_count(&like) == 0) {
        return WEFT_OK;
    }
    WF_TRY(wf_keep_apart(op, &tensors[WALKED], &out, false));
    WF_TRY(wf_keep_apart(op, &tensors[INDICES], &out, false));
    const weft_type sum_type = wf_promoted(out.type);
    return how == SCATTER_ADD && sum_type != out.type
               ? add_in_wider_copy(op, x, tensors, along, sum_type)
               : run(op, x, tensors, along);
}

weft_status weft_tensor_gather(weft_queue *queue, weft_tensor out, weft_tensor in,
                               weft_tensor indices, int axis) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "gather", queue));
    return wf_op_end(&op, wf_gather(&op, out, in, indices, axis));
}

weft_status weft_tensor_scatter(weft_queue *queue, weft_tensor out, weft_tensor in,
                                weft_tensor indices, int axis) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "scatter", queue));
    return wf_op_end(&op, scatter(&op, SCATTER, out, in, indices, axis));
}

weft_status weft_tensor_scatter_add(weft_queue *queue, weft_tensor out, weft_tensor in,
                                    weft_tensor indices, int axis) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "scatter_add", queue));
    return wf_op_end(&op, scatter(&op, SCATTER_ADD, out, in, indices, axis));
}
