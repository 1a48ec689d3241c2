/* Puts a checkpoint's weights on the device, with their rows as the model wants them. */
#include "checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct loader {
    checkpoint *checkpoint;
    weft_queue *queue;
    uint32_t layer;
} loader;

/* A matrix in a file, and where its rows go among those of others. */
typedef struct matrix {
    part part;
    const stored_tensor *tensor;
    weft_weight_format format;
    bool is_f32; /* it is rounded to f16 */
    uint64_t row_size;
    uint64_t first_row, row_step;
} matrix;

static const stored_tensor *find_part(const loader *l, part which, const char *ending,
                                      bool required) {
    checkpoint *c = l->checkpoint;
    char *name = which < ATTENTION_NORM ? text_of("%s.%s", c->part_names[which], ending)
                                        : text_of("%s.%u.%s.%s", c->layer_name, l->layer,
                                                  c->part_names[which], ending);
    const stored_tensor *tensor = find_tensor(c, name);
    if (!tensor && required) {
        fail("the model has no tensor %s", name);
    }
    free(name);
    return tensor;
}

static weft_weight_format format_of(const stored_tensor *tensor) {
    const char *name = NULL;
    for (weft_weight_format format = 0; (name = weft_weight_format_name(format)); format++) {
        if (strcasecmp(name, tensor->type) == 0) {
            return format;
        }
    }
    fail("the tensor %s is %s, and this program takes F32, F16, BF16, FP8, Q8_0, Q4_0, Q4_K and "
         "Q6_K",
         tensor->name, tensor->type);
}

static matrix find_matrix(const loader *l, part which, uint64_t rows, uint64_t columns) {
    const stored_tensor *tensor = find_part(l, which, "weight", true);
    matrix m = {which, tensor, .is_f32 = strcmp(tensor->type, "F32") == 0, .row_step = 1};
    m.format = m.is_f32 ? WEFT_WEIGHTS_F16 : format_of(tensor);
    m.row_size = m.is_f32 ? 4 * columns : weft_weight_row_size(m.format, columns);
    if (tensor->rows != rows || tensor->columns != columns) {
        fail("the tensor %s is %" PRIu64 " by %" PRIu64 ", but the model's sizes imply %" PRIu64
             " by %" PRIu64,
             tensor->name, tensor->rows, tensor->columns, rows, columns);
    }
    if (m.row_size == 0) {
        fail("the rows of %s are no whole blocks of %s", tensor->name, tensor->type);
    }
    require_contents(tensor, rows * m.row_size);
    return m;
}

static bool have_one_format(const matrix *a, const matrix *b) {
    return strcmp(a->tensor->type, b->tensor->type) == 0;
}

/* Queries and keys are reordered alike, which brings RoPE's pairs together and changes no score. */
static uint64_t place_of(const loader *l, const matrix *m, uint64_t row) {
    if (l->checkpoint->pairs_are_apart && (m->part == QUERY || m->part == KEY)) {
        uint64_t half = l->checkpoint->shape.head_size / 2;
        row = row / (2 * half) * 2 * half + row % half * 2 + row / half % 2;
    }
    return m->first_row + row * m->row_step;
}

static uint64_t rows_of(const matrix *parts, size_t count) {
    uint64_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        rows += parts[i].tensor->rows;
    }
    return rows;
}

/* Frees `values`. */
static weft_tensor upload_floats(const loader *l, float *values, uint64_t count) {
    weft_tensor tensor;
    check(weft_tensor_create(l->queue, WEFT_TYPE_F32, WEFT_SHAPE(count),
                             &(weft_buffer_options){.data = values}, &tensor));
    free(values);
    return tensor;
}

/* The biases or the scales of the parts' rows; absent if the first part has none. */
static weft_tensor load_row_values(const loader *l, const matrix *parts, size_t count,
                                   const char *ending) {
    if (!find_part(l, parts[0].part, ending, false)) {
        return (weft_tensor){0};
    }
    float *joined = allocate(rows_of(parts, count), sizeof *joined);
    for (const matrix *m = parts; m < parts + count; m++) {
        const stored_tensor *tensor = find_part(l, m->part, ending, true);
        bool one_for_all = tensor->rows * tensor->columns == 1;
        float *values = floats_of(tensor, one_for_all ? 1 : m->tensor->rows);
        for (uint64_t row = 0; row < m->tensor->rows; row++) {
            joined[place_of(l, m, row)] = values[one_for_all ? 0 : row];
        }
        free(values);
    }
    return upload_floats(l, joined, rows_of(parts, count));
}

static weft_buffer *upload_rows(const loader *l, const matrix *parts, size_t count) {
    uint64_t size = rows_of(parts, count) * parts->row_size;
    bool as_stored = count == 1 && parts->part != QUERY && parts->part != KEY;
    char *joined = as_stored ? NULL : allocate(size, 1);
    for (const matrix *m = parts; joined && m < parts + count; m++) {
        for (uint64_t row = 0; row < m->tensor->rows; row++) {
            memcpy(joined + place_of(l, m, row) * m->row_size,
                   m->tensor->contents.data + row * m->row_size, m->row_size);
        }
    }
    weft_buffer *buffer = NULL;
    weft_buffer_options options = {.data = joined ? joined : parts->tensor->contents.data};
    check(weft_buffer_create(l->queue, size, &options, &buffer));
    free(joined);
    return buffer;
}

static weft_buffer *round_to_halves(const loader *l, weft_buffer *floats) {
    uint64_t count = weft_buffer_size(floats) / 4;
    weft_tensor halves;
    check(weft_tensor_create(l->queue, WEFT_TYPE_F16, WEFT_SHAPE(count), NULL, &halves));
    check(weft_tensor_copy(l->queue, halves,
                           weft_tensor_of(weft_whole(floats), WEFT_TYPE_F32, WEFT_SHAPE(count))));
    weft_buffer_release(floats);
    return halves.buffer;
}

/* Makes one matrix of parts that have the same format. */
static weft_weights *load_joined(const loader *l, const matrix *parts, size_t count) {
    weft_buffer *data = upload_rows(l, parts, count);
    data = parts->is_f32 ? round_to_halves(l, data) : data;
    weft_weights_options options = {parts->format, rows_of(parts, count), parts->tensor->columns,
                                    .scales = load_row_values(l, parts, count, "weight_scale")};
    uint64_t size = options.rows * weft_weight_row_size(options.format, options.columns);
    weft_weights *weights = NULL;
    check(weft_weights_create(l->queue, weft_slice(data, 0, size), &options, &weights));
    weft_buffer_release(options.scales.buffer);
    weft_buffer_release(data);
    return weights;
}

static weft_weights *load_matrix(const loader *l, part which, uint64_t rows, uint64_t columns) {
    matrix m = find_matrix(l, which, rows, columns);
    return load_joined(l, &m, 1);
}

static weft_tensor load_norm(const loader *l, part which) {
    uint32_t width = l->checkpoint->shape.width;
    return upload_floats(l, floats_of(find_part(l, which, "weight", true), width), width);
}

static void load_projections(const loader *l, llm_projection *projection) {
    const llm_shape *s = &l->checkpoint->shape;
    matrix parts[] = {find_matrix(l, QUERY, s->heads * s->head_size, s->width),
                      find_matrix(l, KEY, s->key_heads * s->head_size, s->width),
                      find_matrix(l, VALUE, s->key_heads * s->head_size, s->width)};
    for (size_t first = 0, end = 0; first < 3; first = end, projection++) {
        for (; end < 3 && have_one_format(&parts[first], &parts[end]); end++) {
            parts[end].first_row = projection->rows;
            projection->rows += (uint32_t)parts[end].tensor->rows;
        }
        projection->weights = load_joined(l, &parts[first], end - first);
        projection->bias = load_row_values(l, &parts[first], end - first, "bias");
    }
}

static weft_weights *load_gate_up(const loader *l) {
    const llm_shape *s = &l->checkpoint->shape;
    matrix parts[] = {find_matrix(l, GATE, s->inner_width, s->width),
                      find_matrix(l, UP, s->inner_width, s->width)};
    if (!have_one_format(&parts[0], &parts[1])) {
        fail("this program needs %s and %s in one format", parts[0].tensor->name,
             parts[1].tensor->name);
    }
    parts[0].row_step = parts[1].row_step = 2;
    parts[1].first_row = 1;
    return load_joined(l, parts, 2);
}

/* A tensor that is left over belongs to some other kind of model, unless it is one of these: RoPE's
 * frequencies again, and scales for activations and a cache in FP8. */
static void refuse_unused(const checkpoint *c) {
    static const char *const needless[] = {".inv_freq", ".input_scale", ".k_scale", ".v_scale"};
    for (const stored_tensor *t = c->tensors; t < c->tensors + c->tensor_count; t++) {
        bool known = t->used;
        for (size_t i = 0; i < COUNT_OF(needless); i++) {
            known |= strstr(t->name, needless[i]) != NULL;
        }
        if (!known) {
            fail("this program does not know what to do with the tensor %s", t->name);
        }
    }
}

void load_model(llm_model *model, weft_queue *queue, checkpoint *c) {
    const llm_shape *s = &c->shape;
    loader l = {c, queue, 0};
    matrix embedding = find_matrix(&l, EMBEDDING, s->vocabulary, s->width);
    find_matrix(&l, UP, s->inner_width,
                s->width); /* wrong sizes are told before they take memory */
    check(llm_model_create(model, queue, s, c->frequencies));
    model->embedding = load_joined(&l, &embedding, 1);
    if (c->tied) {
        find_part(&l, OUTPUT, "weight", false); /* some files have a copy */
    } else {
        model->output = load_matrix(&l, OUTPUT, s->vocabulary, s->width);
    }
    model->output_norm = load_norm(&l, OUTPUT_NORM);
    for (; l.layer < s->layer_count; l.layer++) {
        llm_layer *layer = &model->layers[l.layer];
        layer->attention_norm = load_norm(&l, ATTENTION_NORM);
        load_projections(&l, layer->qkv);
        layer->attention_out = load_matrix(&l, ATTENTION_OUT, s->width, s->heads * s->head_size);
        layer->mlp_norm = load_norm(&l, MLP_NORM);
        layer->gate_up = load_gate_up(&l);
        layer->down = load_matrix(&l, DOWN, s->width, s->inner_width);
    }
    refuse_unused(c);
}
