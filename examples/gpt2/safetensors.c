#include "safetensors.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

safetensors safetensors_open(const char *folder) {
    size_t size = 0;
    const char *bytes = map_file(folder, "model.safetensors", &size);
    uint64_t length = 0;
    memcpy(&length, bytes, size < 8 ? 0 : 8);
    cJSON *header = length && length <= size - 8 ? cJSON_ParseWithLength(bytes + 8, length) : NULL;
    if (!header) {
        fail("%s/model.safetensors has no header: is it whole, and no Git LFS pointer?", folder);
    }
    return (safetensors){header, bytes + 8 + length, size - 8 - length};
}

weft_array safetensors_load(const safetensors *file, weft_queue *queue, const char *name,
                            size_t count) {
    char longer[128];
    snprintf(longer, sizeof longer, "transformer.%s", name);
    const cJSON *tensor = cJSON_GetObjectItem(file->header, name);
    tensor = tensor ? tensor : cJSON_GetObjectItem(file->header, longer);
    const char *dtype = cJSON_GetStringValue(cJSON_GetObjectItem(tensor, "dtype"));
    weft_type type = WEFT_TYPE_F32;
    while (!dtype || strcasecmp(dtype, weft_type_name(type)) != 0) {
        if (type++ == WEFT_TYPE_BF16) {
            fail("the model has no tensor %s of f32, f16 or bf16", name);
        }
    }
    const cJSON *offsets = cJSON_GetObjectItem(tensor, "data_offsets");
    double start = cJSON_GetNumberValue(cJSON_GetArrayItem(offsets, 0));
    double end = cJSON_GetNumberValue(cJSON_GetArrayItem(offsets, 1));
    size_t size = count * weft_type_size(type);
    if (!(start >= 0 && end <= (double)file->size)) {
        fail("model.safetensors is cut short: it ends before %s does", name);
    }
    if (end - start != (double)size) {
        fail("the tensor %s does not have the %zu values that config.json implies", name, count);
    }
    weft_buffer *buffer = NULL;
    weft_buffer_options options = {.data = file->data + (size_t)start};
    check(weft_buffer_create(queue, size, &options, &buffer));
    return weft_array_of(weft_whole(buffer), type);
}
