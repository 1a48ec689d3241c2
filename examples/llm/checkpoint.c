#include "checkpoint.h"

#include <math.h>
#include <string.h>

void finish_shape(checkpoint *c, double base, double scaling) {
    const llm_shape *s = &c->shape;
    if (s->heads % s->key_heads != 0 || s->heads > 1024) {
        fail("the model has %u heads, which must be up to 1024 and a multiple of its %u key heads",
             s->heads, s->key_heads);
    }
    if (s->head_size % 8 != 0 || s->head_size > LLM_MAX_HEAD_SIZE) {
        fail("the model's head size is %u, which is no multiple of 8 up to %d", s->head_size,
             LLM_MAX_HEAD_SIZE);
    }
    if (s->layer_count > c->tensor_count) {
        fail("the model has %u layers, but only %zu tensors", s->layer_count, c->tensor_count);
    }
    if (!(base > 0 && scaling > 0 && s->epsilon > 0)) {
        fail("RoPE's base and scaling, and the norms' epsilon, must be positive numbers");
    }
    c->frequencies = allocate(s->head_size / 2, sizeof *c->frequencies);
    for (uint32_t i = 0; i < s->head_size / 2; i++) {
        c->frequencies[i] = pow(base, -2.0 * i / s->head_size) / scaling;
    }
}

void add_tensor(checkpoint *c, stored_tensor tensor) {
    c->tensors = grow(c->tensors, c->tensor_count, sizeof tensor);
    c->tensors[c->tensor_count++] = tensor;
}

stored_tensor *find_tensor(checkpoint *c, const char *name) {
    for (size_t i = 0; i < c->tensor_count; i++) {
        if (strcmp(c->tensors[i].name, name) == 0) {
            c->tensors[i].used = true;
            return &c->tensors[i];
        }
    }
    return NULL;
}

void require_contents(const stored_tensor *tensor, uint64_t size) {
    if (tensor->contents.size < size) {
        fail("the model is cut short: the tensor %s is not all there", tensor->name);
    }
}

static float from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    float magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                      : exponent == 0 ? ldexpf((float)fraction, -24)
                                      : ldexpf((float)(1024 + fraction), exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

float *floats_of(const stored_tensor *tensor, size_t count) {
    bool is_half = strcmp(tensor->type, "F16") == 0;
    size_t size = is_half || strcmp(tensor->type, "BF16") == 0 ? 2 : 4;
    if (size == 4 && strcmp(tensor->type, "F32") != 0) {
        fail("the tensor %s is %s, not F32, F16 or BF16", tensor->name, tensor->type);
    }
    if (tensor->rows * tensor->columns != count) {
        fail("the tensor %s does not have the %zu values that the model's sizes imply",
             tensor->name, count);
    }
    require_contents(tensor, count * size);
    float *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, tensor->contents.data + i * size, size);
        if (is_half) {
            values[i] = from_half((uint16_t)bits);
        } else {
            bits <<= 32 - 8 * size;
            memcpy(&values[i], &bits, sizeof bits);
        }
    }
    return values;
}
