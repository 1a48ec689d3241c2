/* A user's kernel that samples each kind of image in texture memory. */
#include "tests/chips/workloads.h"

static const char source[] = "layout(local_size_x = 64) in;\n"
                             "layout(binding = 0) uniform sampler2D plane;\n"
                             "layout(binding = 1) uniform sampler2DArray layers;\n"
                             "layout(binding = 2) uniform sampler3D volume;\n"
                             "layout(binding = 3) uniform samplerCube cube;\n"
                             "layout(binding = 4) buffer Points { vec4 points[]; };\n"
                             "void main() {\n"
                             "    vec3 at = points[gl_GlobalInvocationID.x].xyz;\n"
                             "    points[gl_GlobalInvocationID.x] =\n"
                             "        texture(plane, at.xy) + texture(layers, at) + "
                             "texture(volume, at) + texture(cube, at);\n"
                             "}\n";

static weft_status sample(const workload *w) {
    enum { KINDS = 4 };
    static const weft_image_kind kinds[KINDS] = {WEFT_IMAGE_PLAIN, WEFT_IMAGE_ARRAY,
                                                 WEFT_IMAGE_PLAIN, WEFT_IMAGE_CUBE};
    const weft_buffer_options options = {.memory = WEFT_MEMORY_TEXTURE, .uninitialized = true};
    weft_binding bindings[KINDS + 1] = {[KINDS] =
                                            weft_bind(KINDS, weft_slice(buffers[0], 0, 1024))};
    weft_image images[KINDS] = {0};
    weft_kernel *kernel = NULL;
    weft_status status = weft_kernel_create(
        weft_queue_device(queue), &(weft_kernel_options){.source.code = source, .label = w->name},
        &kernel);
    for (uint32_t i = 0; i < KINDS && status == WEFT_OK; i++) {
        const weft_image shape = {.width = 8,
                                  .height = 8,
                                  .depth = i ? 6 : 1,
                                  .format = WEFT_FORMAT_RGBA8,
                                  .kind = kinds[i]};
        status = weft_image_create_like(queue, shape, &options, &images[i]);
        bindings[i] = weft_bind_image(i, images[i]);
    }
    if (status == WEFT_OK) {
        status = weft_dispatch(queue, kernel, weft_grid1(1),
                               &(weft_arguments){.bindings = bindings, .binding_count = KINDS + 1});
    }
    for (uint32_t i = 0; i < KINDS; i++) {
        weft_buffer_release(images[i].buffer);
    }
    weft_kernel_release(kernel);
    return status;
}

const workload texture_workloads[] = {{.name = "texture/kinds", .call = sample}, {0}};
