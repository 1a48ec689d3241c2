/* Reads a Hugging Face folder: config.json, safetensors files and tokenizer.json. */
#include "checkpoint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const part_names[PART_COUNT] = {
    "model.embed_tokens",       "model.norm",       "lm_head",          "input_layernorm",
    "self_attn.q_proj",         "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj",
    "post_attention_layernorm", "mlp.gate_proj",    "mlp.up_proj",      "mlp.down_proj"};

static bool has_value(const cJSON *object, const char *name, const char *value) {
    return strcmp(string_in(object, name, ""), value) == 0;
}

/* ---- The tensors ---- */

static uint64_t count_of(const cJSON *number, const char *path) {
    double value = cJSON_GetNumberValue(number);
    if (!(value >= 0 && value < 0x1p53)) {
        fail("%s is damaged: a shape or an offset in its header is no count", path);
    }
    return (uint64_t)value;
}

/* The file has the length of a JSON header, the header, and the tensors' bytes. */
static void read_safetensors(checkpoint *c, const char *folder, const char *name) {
    char *path = text_of("%s/%s", folder, name);
    bytes file = map_file(path);
    uint64_t length = 0;
    memcpy(&length, file.data, file.size < 8 ? 0 : 8);
    const cJSON *header =
        length && length <= file.size - 8 ? cJSON_ParseWithLength(file.data + 8, length) : NULL;
    if (!header || !cJSON_IsObject(header)) {
        fail("%s is cut short or damaged: it has no header", path);
    }
    for (const cJSON *entry = header->child; entry; entry = entry->next) {
        if (strcmp(entry->string, "__metadata__") == 0) {
            continue;
        }
        stored_tensor tensor = {entry->string, string_in(entry, "dtype", "of no type"), 1,
                                .columns = 1};
        const cJSON *extent = NULL;
        cJSON_ArrayForEach(extent, member(entry, "shape")) {
            tensor.rows *= tensor.columns;
            tensor.columns = count_of(extent, path);
        }
        uint64_t start = count_of(cJSON_GetArrayItem(member(entry, "data_offsets"), 0), path);
        uint64_t end = count_of(cJSON_GetArrayItem(member(entry, "data_offsets"), 1), path);
        if (start > end || end > file.size - 8 - length) {
            fail("%s is cut short: the tensor %s is not all there", path, tensor.name);
        }
        tensor.contents = (bytes){file.data + 8 + length + start, end - start};
        add_tensor(c, tensor);
    }
    free(path);
}

static void read_tensors(checkpoint *c, const char *folder) {
    cJSON *index = read_json(folder, "model.safetensors.index.json", false);
    if (!index) {
        read_safetensors(c, folder, "model.safetensors");
    }
    const cJSON *entry = NULL;
    cJSON *done = cJSON_CreateObject();
    cJSON_ArrayForEach(entry, member(index, "weight_map")) {
        if (cJSON_IsString(entry) && !member(done, entry->valuestring)) {
            read_safetensors(c, folder, entry->valuestring);
            cJSON_AddTrueToObject(done, entry->valuestring);
        }
    }
    cJSON_Delete(done);
    cJSON_Delete(index);
}

/* ---- The model ---- */

/* Llama 3.1 slows the long waves down, leaves the short ones, and blends those between. */
static void stretch_long_waves(checkpoint *c, const cJSON *rope) {
    double low = number_in(rope, "low_freq_factor", 1);
    double high = number_in(rope, "high_freq_factor", 4);
    double context = size_in(rope, "original_max_position_embeddings", 0);
    double factor = number_in(rope, "factor", 8);
    if (!(low < high && factor > 0)) {
        fail("RoPE's scaling needs a positive factor, and low_freq_factor below high_freq_factor");
    }
    for (uint32_t i = 0; i < c->shape.head_size / 2; i++) {
        double turns = context * c->frequencies[i] / (2 * M_PI);
        double kept = fmin(fmax((turns - low) / (high - low), 0), 1);
        c->frequencies[i] *= kept + (1 - kept) / factor;
    }
}

static void read_rope(checkpoint *c, const cJSON *config) {
    const cJSON *rope = member(config, "rope_scaling");
    rope = rope ? rope : member(config, "rope_parameters");
    const char *type = string_in(rope, "rope_type", string_in(rope, "type", "default"));
    if (number_in(rope, "partial_rotary_factor", number_in(config, "partial_rotary_factor", 1)) !=
        1) {
        fail("this program needs RoPE to turn the whole of each head");
    }
    bool is_linear = strcmp(type, "linear") == 0;
    finish_shape(c, number_in(rope, "rope_theta", number_in(config, "rope_theta", 10000)),
                 is_linear ? number_in(rope, "factor", 1) : 1);
    if (strcmp(type, "llama3") == 0) {
        stretch_long_waves(c, rope);
    } else if (!is_linear && strcmp(type, "default") != 0) {
        fail("this program does not know RoPE's scaling '%s'", type);
    }
}

static void read_shape(checkpoint *c, const cJSON *config) {
    const char *type = string_in(config, "model_type", "");
    if (strcmp(type, "llama") != 0 && strcmp(type, "mistral") != 0 && strcmp(type, "qwen2") != 0) {
        fail("the model's type is '%s', and this program knows llama, mistral and qwen2", type);
    }
    const char *activation = string_in(config, "hidden_act", "silu");
    if (strcmp(activation, "silu") != 0) {
        fail("the model's activation is '%s', and this program knows silu", activation);
    }
    if (flag_in(config, "use_sliding_window", false)) {
        fail("this program does not know use_sliding_window");
    }
    llm_shape *s = &c->shape;
    s->vocabulary = size_in(config, "vocab_size", 0);
    s->width = size_in(config, "hidden_size", 0);
    s->inner_width = size_in(config, "intermediate_size", 0);
    s->heads = size_in(config, "num_attention_heads", 0);
    s->key_heads = size_in(config, "num_key_value_heads", s->heads);
    s->head_size = size_in(config, "head_dim", s->width / s->heads);
    s->layer_count = size_in(config, "num_hidden_layers", 0);
    s->context = size_in(config, "max_position_embeddings", 0);
    s->epsilon = number_in(config, "rms_norm_eps", 1e-6);
    if (strcmp(type, "mistral") == 0 && member(config, "sliding_window")) {
        s->window = size_in(config, "sliding_window", 0);
    }
    c->tied = flag_in(config, "tie_word_embeddings", false);
    read_rope(c, config);
}

/* ---- The tokenizer ---- */

static void read_template(tokenizer *t, const cJSON *step) {
    const cJSON *first = member(cJSON_GetArrayItem(member(step, "single"), 0), "SpecialToken");
    const cJSON *special = member(member(step, "special_tokens"), string_in(first, "id", ""));
    if (special) {
        const cJSON *id = cJSON_GetArrayItem(member(special, "ids"), 0);
        t->opening = tokenizer_at(t, cJSON_GetNumberValue(id));
    }
}

/* Returns whether the step is known, with these settings. Text is taken to be in NFC already. */
static bool read_step(tokenizer *t, const cJSON *step, const char *type) {
    const cJSON *pattern = member(step, "pattern");
    if (strcmp(type, "Prepend") == 0) {
        t->space_prefix = PREFIX_ALWAYS;
        return has_value(step, "prepend", SPACE_MARK);
    }
    if (strcmp(type, "Metaspace") == 0) {
        bool never =
            has_value(step, "prepend_scheme", "never") || !flag_in(step, "add_prefix_space", true);
        t->space_prefix = never                                        ? PREFIX_NEVER
                          : has_value(step, "prepend_scheme", "first") ? PREFIX_AT_START
                                                                       : PREFIX_IF_MISSING;
        return has_value(step, "replacement", SPACE_MARK) && !flag_in(step, "split", true);
    }
    if (strcmp(type, "Split") == 0 && cJSON_IsString(member(pattern, "Regex"))) {
        tokenizer_add_split(t, string_in(pattern, "Regex", ""));
        return has_value(step, "behavior", "Isolated") && !flag_in(step, "invert", false);
    }
    if (strcmp(type, "Digits") == 0) {
        tokenizer_add_split(t, flag_in(step, "individual_digits", false) ? "\\p{N}" : "\\p{N}+");
        return true;
    }
    if (strcmp(type, "ByteLevel") == 0) {
        t->is_byte_level = true;
        if (flag_in(step, "use_regex", true)) {
            tokenizer_add_split(t, GPT2_WORDS);
        }
        return !flag_in(step, "add_prefix_space", false);
    }
    return strcmp(type, "NFC") == 0 ||
           (strcmp(type, "Replace") == 0 && has_value(pattern, "String", " ") &&
            has_value(step, "content", SPACE_MARK));
}

/* A stage is one step, or has a list of them by the name `list`. */
static void read_stage(tokenizer *t, const cJSON *stage, const char *list) {
    const char *type = string_in(stage, "type", "");
    const cJSON *step = NULL;
    if (strcmp(type, "Sequence") == 0) {
        cJSON_ArrayForEach(step, member(stage, list)) {
            read_stage(t, step, list);
        }
    } else if (strcmp(list, "processors") == 0) {
        read_template(t, stage);
    } else if (stage && !read_step(t, stage, type)) {
        fail("this program does not know the step %s of tokenizer.json",
             cJSON_PrintUnformatted(stage));
    }
}

static void read_tokenizer(tokenizer *t, const char *folder, uint32_t vocabulary) {
    const cJSON *file = read_json(folder, "tokenizer.json", true); /* its strings are kept */
    const cJSON *model = member(file, "model");
    if (!has_value(model, "type", "BPE")) {
        fail("the model's tokenizer is '%s', and this program knows BPE",
             string_in(model, "type", ""));
    }
    tokenizer_init(t, vocabulary);
    t->takes_whole_words = flag_in(model, "ignore_merges", false);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, member(model, "vocab")) {
        tokenizer_set(t, cJSON_GetNumberValue(item), item->string, TOKEN_PLAIN);
    }
    cJSON_ArrayForEach(item, member(file, "added_tokens")) {
        const token *added =
            tokenizer_set(t, number_in(item, "id", -1), string_in(item, "content", NULL),
                          flag_in(item, "special", false) ? TOKEN_CONTROL : TOKEN_ADDED);
        if (flag_in(item, "lstrip", false) || flag_in(item, "rstrip", false)) {
            fail("this program does not know tokens that take in spaces, as '%s' does",
                 added->spelling.data);
        }
    }
    tokenizer_set_merges(t, member(model, "merges"));
    read_stage(t, member(file, "normalizer"), "normalizers");
    read_stage(t, member(file, "pre_tokenizer"), "pretokenizers");
    read_stage(t, member(file, "post_processor"), "processors");
}

static const char *read_chat_template(const char *folder) {
    char *path = text_of("%s/chat_template.jinja", folder);
    bytes file = access(path, F_OK) == 0 ? map_file(path) : (bytes){0};
    free(path);
    if (file.data) {
        return memcpy(allocate(file.size, 1), file.data, file.size);
    }
    const cJSON *config = read_json(folder, "tokenizer_config.json", false);
    const cJSON *first_of_several = cJSON_GetArrayItem(member(config, "chat_template"), 0);
    return string_in(config, "chat_template", string_in(first_of_several, "template", ""));
}

void read_huggingface(checkpoint *c, const char *folder) {
    *c = (checkpoint){
        .pairs_are_apart = true, .layer_name = "model.layers", .part_names = part_names};
    cJSON *config = read_json(folder, "config.json", true);
    cJSON *generation = read_json(folder, "generation_config.json", false);
    read_tensors(c, folder);
    read_shape(c, config);
    read_tokenizer(&c->tokenizer, folder, c->shape.vocabulary);
    tokenizer_set_endings(&c->tokenizer, member(config, "eos_token_id"));
    tokenizer_set_endings(&c->tokenizer, member(generation, "eos_token_id"));
    c->chat_template = read_chat_template(folder);
    cJSON_Delete(generation);
    cJSON_Delete(config);
}
