/* Turns a launch into a kernel's recipe, its bindings and its push constants, and dispatches it. */
#include "kernels/common/recipe.h"

#include <string.h>

enum { MAX_PUSH_WORDS = WEFT_MAX_PUSH_SIZE / 4, MAX_LAYOUT_WORDS = 2 * WEFT_MAX_AXES + 3 };

typedef struct arguments {
    weft_binding bindings[WF_MAX_ARRAYS + 1];
    size_t binding_count;
    uint32_t words[MAX_PUSH_WORDS + MAX_LAYOUT_WORDS];
    size_t word_count;
} arguments;

static weft_array array_at(const wf_launch *launch, size_t i) {
    return launch->strided ? launch->strided[i].array : launch->arrays[i];
}

static void describe(const wf_op *op, const wf_launch *launch, wf_recipe *r) {
    memset(r, 0, offsetof(wf_recipe, arrays) + launch->array_count * sizeof *r->arrays);
    r->file = launch->file;
    memcpy(r->defines, launch->defines, sizeof r->defines);
    r->constants[0] = launch->group_size;
    memcpy(r->constants + 1, launch->constants, sizeof launch->constants);
    r->subgroup_size = op->subgroup_size;
    r->access = (uint8_t)launch->access;
    r->value_type = (uint8_t)launch->value_type;
    r->word_count = (uint8_t)launch->word_count;
    r->length_words = (uint8_t)(launch->length.size / 4);
    r->array_count = (uint8_t)launch->array_count;
    weft_features storage = WEFT_FEATURE_STORAGE16;
    for (size_t i = 0; i < launch->array_count; i++) {
        storage |= weft_type_size(array_at(launch, i).type) == 1 ? WEFT_FEATURE_STORAGE8 : 0;
    }
    r->storage16 = !launch->in_words && (op->features & storage) == storage;
}

/* recipe.c writes the macro that reads these words. */
static void add_layout(const wf_strided *strided, wf_array_recipe *array, arguments *made) {
    const wf_layout *layout = &strided->layout;
    array->rank = layout->rank & 15;
    array->quads = !wf_has_quads(strided)                   ? WF_ONE_BY_ONE
                   : layout->strides[layout->rank - 1] == 0 ? WF_ALL_EQUAL
                                                            : array->quads;
    array->has_first = layout->first != 0;
    array->has_base = layout->base != 0;
    made->words[made->word_count] = layout->first;
    made->word_count += array->has_first;
    made->words[made->word_count] = layout->base;
    made->word_count += array->has_base;
    for (uint32_t axis = 1; axis < layout->rank; axis++) {
        made->words[made->word_count++] = layout->extents[axis];
    }
    for (uint32_t axis = 0; axis < layout->rank; axis++) {
        uint32_t stride = (uint32_t)layout->strides[axis];
        array->strides |= (uint16_t)(wf_min(stride, WF_STRIDE_ANY) << 2 * axis);
        made->words[made->word_count] = stride;
        made->word_count += stride >= WF_STRIDE_ANY;
    }
}

static weft_status widen_to_words(weft_view *view) {
    uint64_t end = wf_round_up(view->offset + view->size, 4);
    if (end > weft_buffer_size(view->buffer)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "with no 8- or 16-bit storage, a buffer's size must be a multiple of 4");
    }
    view->offset -= view->offset % 4;
    view->size = end - view->offset;
    return WEFT_OK;
}

static weft_status add_array(const wf_launch *launch, uint32_t i, wf_recipe *r, arguments *made) {
    weft_array array = array_at(launch, i);
    wf_array_recipe *described = &r->arrays[i];
    described->type = (int8_t)(array.view.buffer ? (int)array.type : WF_NO_TYPE);
    described->quads = launch->access != WF_NARROW && i < 64 && launch->gathers >> i & 1;
    if (launch->strided && launch->strided[i].layout.rank) {
        add_layout(&launch->strided[i], described, made);
    }
    if (made->word_count > MAX_PUSH_WORDS) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the operands' scalars, extents and strides take over %d bytes",
                       WEFT_MAX_PUSH_SIZE);
    }
    if (!array.view.buffer) {
        return WEFT_OK;
    }
    if (!r->storage16) {
        described->odd = (uint8_t)(array.view.offset % 4 / weft_type_size(array.type));
        WF_TRY(widen_to_words(&array.view));
    }
    made->bindings[made->binding_count++] = weft_bind(i, array.view);
    return WEFT_OK;
}

static void append_words(arguments *made, const void *words, size_t count) {
    size_t room = wf_min(count, MAX_PUSH_WORDS + 1 - wf_min(made->word_count, MAX_PUSH_WORDS + 1));
    if (room) {
        memcpy(made->words + made->word_count, words, room * sizeof *made->words);
    }
    made->word_count += room;
}

weft_status wf_op_launch(const wf_op *op, const wf_launch *launch, weft_grid groups) {
    wf_recipe recipe;
    describe(op, launch, &recipe);
    arguments made;
    made.binding_count = made.word_count = 0;
    append_words(&made, launch->push, launch->push_size / 4);
    append_words(&made, launch->words, launch->word_count);
    if (launch->length.buffer) {
        append_words(&made, &launch->length_passed, 2);
        made.bindings[made.binding_count++] = weft_bind(recipe.array_count, launch->length);
    }
    for (uint32_t i = 0; i < launch->array_count; i++) {
        WF_TRY(add_array(launch, i, &recipe, &made));
    }
    weft_kernel *kernel = NULL;
    WF_TRY(wf_kernel_for(op, &recipe, &launch->generator, &kernel));
    const weft_arguments given = {made.bindings, made.binding_count, made.words,
                                  .push_size = made.word_count * sizeof *made.words};
    return kernel ? weft_dispatch(op->queue, kernel, groups, &given) : WEFT_OK;
}

weft_status wf_op_clear(const wf_op *op, weft_array words) {
    if (words.view.size > op->max_view_size) {
        return weft_fill(op->queue, words.view, 0);
    }
    uint32_t count = (uint32_t)wf_length(words);
    wf_launch launch = {
        .file = "common/clear.comp",
        .group_size = wf_group_size(op, 256),
        .value_type = WEFT_TYPE_U32,
        .arrays = &words,
        .array_count = 1,
        .push = &count,
        .push_size = sizeof count,
    };
    return wf_op_launch(op, &launch, weft_grid1(wf_divide_up(count, launch.group_size)));
}
