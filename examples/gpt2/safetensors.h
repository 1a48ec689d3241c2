/* A model.safetensors file: a JSON header that says where each tensor's bytes are. */
#ifndef GPT2_SAFETENSORS_H
#define GPT2_SAFETENSORS_H

#include "common.h"

typedef struct safetensors {
    cJSON *header;
    const char *data;
    size_t size;
} safetensors;

safetensors safetensors_open(const char *folder);
/* Uploads a tensor of `count` floats, in the type that it is stored in. */
weft_array safetensors_load(const safetensors *file, weft_queue *queue, const char *name,
                            size_t count);

#endif
