/* Reads a GGUF file: metadata, a list of tensors, and then their bytes. */
#include "checkpoint.h"

#include <stdlib.h>
#include <string.h>

static const char *const part_names[PART_COUNT] = {
    "token_embd", "output_norm", "output",   "attn_norm", "attn_q", "attn_k",
    "attn_v",     "attn_output", "ffn_norm", "ffn_gate",  "ffn_up", "ffn_down"};

static const char *const type_names[] = {
    "F32",     "F16",   "Q4_0",   "Q4_1",  [6] = "Q5_0", "Q5_1",         "Q8_0",    "Q8_1",
    "Q2_K",    "Q3_K",  "Q4_K",   "Q5_K",  "Q6_K",       "Q8_K",         "IQ2_XXS", "IQ2_XS",
    "IQ3_XXS", "IQ1_S", "IQ4_NL", "IQ3_S", "IQ2_S",      "IQ4_XS",       "I8",      "I16",
    "I32",     "I64",   "F64",    "IQ1_M", "BF16",       [34] = "TQ1_0", "TQ2_0",   [39] = "MXFP4"};

/* ---- The container ---- */

enum { U8, I8, U16, I16, U32, I32, F32, BOOL, STRING, ARRAY, U64, I64, F64, VALUE_TYPE_COUNT };

enum { MAX_ITEMS = 1 << 24 };

typedef struct reader {
    const char *path;
    bytes file;
    size_t offset;
} reader;

static const char *take(reader *r, uint64_t size) {
    if (size > r->file.size - r->offset) {
        fail("%s is cut short or damaged: it ends inside its header", r->path);
    }
    r->offset += size;
    return r->file.data + r->offset - size;
}

static uint64_t take_integer(reader *r, size_t size) {
    uint64_t value = 0;
    memcpy(&value, take(r, size), size);
    return value;
}

static char *take_string(reader *r) {
    uint64_t size = take_integer(r, 8);
    const char *text = take(r, size);
    return memcpy(allocate(size, 1), text, size);
}

static double take_number(reader *r, uint64_t type) {
    static const uint8_t sizes[VALUE_TYPE_COUNT] = {1, 1, 2, 2, 4, 4, 4, [U64] = 8, 8, 8};
    if (type >= VALUE_TYPE_COUNT || sizes[type] == 0) {
        fail("%s is damaged: its metadata has a value of an unknown type", r->path);
    }
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {take_integer(r, sizes[type])};
    if (type == I8 || type == I16 || type == I32 || type == I64) {
        uint64_t sign = 1ULL << (8 * sizes[type] - 1);
        return (double)(int64_t)((value.bits ^ sign) - sign);
    }
    return type == F32 ? value.f32 : type == F64 ? value.f64 : (double)value.bits;
}

/* Metadata becomes JSON, so that one set of functions reads both forms of model. */
static cJSON *take_value(reader *r, uint64_t type, int depth) {
    cJSON *value = NULL;
    if (type == STRING) {
        char *text = take_string(r);
        value = cJSON_CreateString(text);
        free(text);
    } else if (type == ARRAY && depth < 8) {
        uint64_t item_type = take_integer(r, 4);
        uint64_t count = take_integer(r, 8);
        if (count > MAX_ITEMS) { /* or gigabytes of weights would be read as its items */
            fail("%s is damaged: its metadata has a list of %g items", r->path, (double)count);
        }
        value = cJSON_CreateArray();
        for (; count > 0; count--) {
            cJSON_AddItemToArray(value, take_value(r, item_type, depth + 1));
        }
    } else {
        value = type == BOOL ? cJSON_CreateBool(take_integer(r, 1) != 0)
                             : cJSON_CreateNumber(take_number(r, type));
    }
    if (!value) {
        fail("out of memory");
    }
    return value;
}

static void take_tensors(reader *r, checkpoint *c, uint64_t count, size_t alignment) {
    uint64_t *offsets = NULL;
    for (uint64_t i = 0; i < count; i++) {
        stored_tensor tensor = {take_string(r), .rows = 1, .columns = 1};
        for (uint64_t axis = 0, rank = take_integer(r, 4); axis < rank; axis++) {
            *(axis == 0 ? &tensor.columns : &tensor.rows) *= take_integer(r, 8);
        }
        uint32_t type = (uint32_t)take_integer(r, 4);
        tensor.type = type < COUNT_OF(type_names) && type_names[type]
                          ? type_names[type]
                          : text_of("of GGUF's type %u", type);
        offsets = grow(offsets, i, sizeof *offsets);
        offsets[i] = take_integer(r, 8);
        add_tensor(c, tensor);
    }
    take(r, (alignment - r->offset % alignment) % alignment);
    size_t size = r->file.size - r->offset;
    for (uint64_t i = 0; i < count; i++) {
        size_t offset = offsets[i] < size ? offsets[i] : size;
        c->tensors[i].contents = (bytes){r->file.data + r->offset + offset, size - offset};
    }
    free(offsets);
}

/* ---- The model ---- */

/* The members whose names start with the architecture's, without that start. */
static cJSON *settings_of(const cJSON *metadata, const char *architecture) {
    cJSON *settings = cJSON_CreateObject();
    size_t length = strlen(architecture);
    for (cJSON *item = metadata->child; item; item = item->next) {
        if (strncmp(item->string, architecture, length) == 0 && item->string[length] == '.') {
            cJSON_AddItemReferenceToObject(settings, item->string + length + 1, item);
        }
    }
    return settings;
}

static void read_rope(checkpoint *c, const cJSON *settings) {
    uint32_t head_size = c->shape.head_size;
    const char *scaling = string_in(settings, "rope.scaling.type", "linear");
    if (strcmp(scaling, "linear") != 0 && strcmp(scaling, "none") != 0) {
        fail("this program does not know RoPE's scaling '%s'", scaling);
    }
    if (size_in(settings, "rope.dimension_count", head_size) != head_size) {
        fail("this program needs RoPE to turn the whole of each head");
    }
    double factor = number_in(settings, "rope.scale_linear", 1);
    factor = number_in(settings, "rope.scaling.factor", factor);
    finish_shape(c, number_in(settings, "rope.freq_base", 10000),
                 strcmp(scaling, "none") == 0 ? 1 : factor);
    const stored_tensor *stored = find_tensor(c, "rope_freqs.weight"); /* since Llama 3.1 */
    float *factors = stored ? floats_of(stored, head_size / 2) : NULL;
    for (uint32_t i = 0; factors && i < head_size / 2; i++) {
        c->frequencies[i] /= factors[i];
    }
    free(factors);
}

static void read_shape(checkpoint *c, const cJSON *metadata) {
    const char *architecture = string_in(metadata, "general.architecture", "");
    c->pairs_are_apart = strcmp(architecture, "qwen2") == 0;
    if (!c->pairs_are_apart && strcmp(architecture, "llama") != 0) {
        fail("the model's architecture is '%s', and this program knows llama and qwen2",
             architecture);
    }
    cJSON *settings = settings_of(metadata, architecture);
    llm_shape *s = &c->shape;
    s->vocabulary = (uint32_t)cJSON_GetArraySize(member(metadata, "tokenizer.ggml.tokens"));
    s->width = size_in(settings, "embedding_length", 0);
    s->inner_width = size_in(settings, "feed_forward_length", 0);
    s->heads = size_in(settings, "attention.head_count", 0);
    s->key_heads = size_in(settings, "attention.head_count_kv", s->heads);
    s->head_size = size_in(settings, "attention.key_length", s->width / s->heads);
    s->layer_count = size_in(settings, "block_count", 0);
    s->context = size_in(settings, "context_length", 0);
    s->epsilon = number_in(settings, "attention.layer_norm_rms_epsilon", 1e-5);
    c->tied = !find_tensor(c, "output.weight");
    read_rope(c, settings);
    cJSON_Delete(settings);
}

/* ---- The tokenizer ---- */

/* A file only names the way in which its text is split into words. */
static void read_splitting(tokenizer *t, const char *name) {
#define WORDS_WITH(digits)                                                                         \
    "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|" digits                           \
    "| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+"
    if (strcmp(name, "llama-bpe") == 0 || strcmp(name, "llama3") == 0) {
        tokenizer_add_split(t, WORDS_WITH("\\p{N}{1,3}"));
        t->takes_whole_words = true;
    } else if (strcmp(name, "qwen2") == 0 || strcmp(name, "deepseek-r1-qwen") == 0) {
        tokenizer_add_split(t, WORDS_WITH("\\p{N}"));
    } else if (strcmp(name, "smollm") == 0) {
        tokenizer_add_split(t, "\\p{N}");
        tokenizer_add_split(t, GPT2_WORDS);
    } else if (strcmp(name, "gpt-2") == 0) {
        tokenizer_add_split(t, GPT2_WORDS);
    } else {
        fail("this program does not know the pre-tokenizer '%s'", name);
    }
}

static const cJSON *first_of(const cJSON *metadata, const char *name) {
    return cJSON_GetArrayItem(member(metadata, name), 0);
}

static void read_tokens(tokenizer *t, const cJSON *metadata) {
    enum { UNKNOWN = 2, CONTROL, USER_DEFINED, UNUSED };
    const cJSON *type = first_of(metadata, "tokenizer.ggml.token_type");
    const cJSON *score = first_of(metadata, "tokenizer.ggml.scores");
    double id = 0;
    for (const cJSON *item = first_of(metadata, "tokenizer.ggml.tokens"); item; item = item->next) {
        int number = type ? type->valueint : 0;
        token_kind kind = number == USER_DEFINED                  ? TOKEN_ADDED
                          : number >= UNKNOWN && number <= UNUSED ? TOKEN_CONTROL
                                                                  : TOKEN_PLAIN;
        tokenizer_set(t, id++, cJSON_GetStringValue(item), kind)->score =
            score ? score->valuedouble : 0;
        type = type ? type->next : NULL;
        score = score ? score->next : NULL;
    }
}

static void read_tokenizer(tokenizer *t, const cJSON *metadata, uint32_t vocabulary) {
    const char *model = string_in(metadata, "tokenizer.ggml.model", "");
    tokenizer_init(t, vocabulary);
    t->is_byte_level = strcmp(model, "gpt2") == 0;
    if (!t->is_byte_level && strcmp(model, "llama") != 0) {
        fail("the model's tokenizer is '%s', and this program knows gpt2 and llama", model);
    }
    read_tokens(t, metadata);
    if (t->is_byte_level) {
        read_splitting(t, string_in(metadata, "tokenizer.ggml.pre", ""));
        tokenizer_set_merges(t, member(metadata, "tokenizer.ggml.merges"));
    } else if (flag_in(metadata, "tokenizer.ggml.add_space_prefix", true)) {
        t->space_prefix = PREFIX_ALWAYS;
    }
    bool is_llama = !t->is_byte_level || t->takes_whole_words;
    if (flag_in(metadata, "tokenizer.ggml.add_bos_token", is_llama)) {
        t->opening = tokenizer_at(t, number_in(metadata, "tokenizer.ggml.bos_token_id", 1));
    }
    tokenizer_set_endings(t, member(metadata, "tokenizer.ggml.eos_token_id"));
    tokenizer_set_endings(t, member(metadata, "tokenizer.ggml.eot_token_id"));
}

void read_gguf(checkpoint *c, const char *path) {
    *c = (checkpoint){.layer_name = "blk", .part_names = part_names};
    reader r = {path, map_file(path), 0};
    if (r.file.size < 4 || memcmp(take(&r, 4), "GGUF", 4) != 0) {
        fail("%s is no GGUF file; for a Hugging Face model, name its folder", path);
    }
    uint32_t version = (uint32_t)take_integer(&r, 4);
    if (version != 2 && version != 3) {
        fail("%s has version %u of GGUF, and this program reads 2 and 3, little-endian", path,
             version);
    }
    uint64_t tensor_count = take_integer(&r, 8);
    cJSON *metadata = cJSON_CreateObject(); /* the tokenizer keeps its strings */
    for (uint64_t left = take_integer(&r, 8); left > 0; left--) {
        char *name = take_string(&r);
        cJSON_AddItemToObject(metadata, name, take_value(&r, take_integer(&r, 4), 0));
        free(name);
    }
    if (number_in(metadata, "split.count", 1) > 1) {
        fail("%s is one part of a model: join them with `llama-gguf-split --merge`", path);
    }
    take_tensors(&r, c, tensor_count, size_in(metadata, "general.alignment", 32));
    read_shape(c, metadata);
    read_tokenizer(&c->tokenizer, metadata, c->shape.vocabulary);
    c->chat_template = string_in(metadata, "tokenizer.chat_template", "");
}
