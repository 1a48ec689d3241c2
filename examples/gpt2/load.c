/* Reads a Hugging Face GPT-2 folder into a model. */
#include "model.h"
#include "safetensors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t size_in(const cJSON *config, const char *name) {
    double size = cJSON_GetNumberValue(cJSON_GetObjectItem(config, name));
    if (!(size >= 1 && size <= 1 << 20)) {
        fail("config.json needs %s, from 1 to 1048576: is this a GPT-2?", name);
    }
    return (size_t)size;
}

/* These would make it another model. */
static void check_variants(const cJSON *config) {
    static const char *const usual[][2] = {{"activation_function", "\"gelu_new\""},
                                           {"scale_attn_weights", "true"},
                                           {"scale_attn_by_inverse_layer_idx", "false"},
                                           {"tie_word_embeddings", "true"}};
    for (size_t i = 0; i < sizeof usual / sizeof usual[0]; i++) {
        char *value = cJSON_PrintUnformatted(cJSON_GetObjectItem(config, usual[i][0]));
        if (value && strcmp(value, usual[i][1]) != 0) {
            fail("config.json sets %s to %s, but this program knows only %s", usual[i][0], value,
                 usual[i][1]);
        }
        cJSON_free(value);
    }
}

static void read_config(model *m, const char *folder) {
    cJSON *config = read_json(folder, "config.json");
    m->vocabulary = size_in(config, "vocab_size");
    m->context = size_in(config, "n_positions");
    m->width = size_in(config, "n_embd");
    m->heads = size_in(config, "n_head");
    m->block_count = size_in(config, "n_layer");
    bool has_inner = cJSON_IsNumber(cJSON_GetObjectItem(config, "n_inner"));
    m->inner_width = has_inner ? size_in(config, "n_inner") : 4 * m->width;
    const cJSON *epsilon = cJSON_GetObjectItem(config, "layer_norm_epsilon");
    m->epsilon = cJSON_IsNumber(epsilon) ? epsilon->valuedouble : 1e-5;
    if (m->width % m->heads != 0) {
        fail("in config.json, n_head does not divide n_embd");
    }
    check_variants(config);
    cJSON_Delete(config);
}

static weft_buffer *float_buffer(const model *m, size_t count, const float *values) {
    weft_buffer *buffer = NULL;
    weft_buffer_options options = {.data = values};
    check(weft_buffer_create(m->queue, count * sizeof *values, &options, &buffer));
    return buffer;
}

static affine load_affine(const model *m, const safetensors *file, const char *prefix,
                          const char *name, size_t inputs, size_t outputs) {
    char weight[64];
    char bias[64];
    snprintf(weight, sizeof weight, "%s%s.weight", prefix, name);
    snprintf(bias, sizeof bias, "%s%s.bias", prefix, name);
    return (affine){safetensors_load(file, m->queue, weight, inputs * outputs),
                    safetensors_load(file, m->queue, bias, outputs)};
}

static block load_block(const model *m, const safetensors *file, size_t index) {
    char prefix[32];
    snprintf(prefix, sizeof prefix, "h.%zu.", index);
    return (block){
        .attention_norm = load_affine(m, file, prefix, "ln_1", 1, m->width),
        .attention_in = load_affine(m, file, prefix, "attn.c_attn", m->width, 3 * m->width),
        .attention_out = load_affine(m, file, prefix, "attn.c_proj", m->width, m->width),
        .mlp_norm = load_affine(m, file, prefix, "ln_2", 1, m->width),
        .mlp_in = load_affine(m, file, prefix, "mlp.c_fc", m->width, m->inner_width),
        .mlp_out = load_affine(m, file, prefix, "mlp.c_proj", m->inner_width, m->width),
        .cache = float_buffer(m, m->context * 3 * m->width, NULL),
    };
}

void model_load(model *m, weft_queue *queue, const char *folder) {
    *m = (model){.queue = queue};
    read_config(m, folder);
    safetensors file = safetensors_open(folder);
    m->token_table = safetensors_load(&file, queue, "wte.weight", m->vocabulary * m->width);
    m->position_table = safetensors_load(&file, queue, "wpe.weight", m->context * m->width);
    m->final_norm = load_affine(m, &file, "", "ln_f", 1, m->width);
    m->blocks = allocate(m->block_count, sizeof *m->blocks);
    for (size_t i = 0; i < m->block_count; i++) {
        m->blocks[i] = load_block(m, &file, i);
    }
    cJSON_Delete(file.header);

    float *positions = allocate(m->context, sizeof *positions);
    for (size_t i = 0; i < m->context; i++) {
        positions[i] = (float)i;
    }
    m->positions = float_buffer(m, m->context, positions);
    free(positions);
    m->x = float_buffer(m, m->context * m->width, NULL);
    m->y = float_buffer(m, m->context * m->width, NULL);
    m->hidden = float_buffer(m, m->context * m->inner_width, NULL);
    m->scores = float_buffer(m, m->context * m->heads * m->context, NULL);
    m->logits = float_buffer(m, m->vocabulary, NULL);
    m->choice = float_buffer(m, 1, NULL);
}
