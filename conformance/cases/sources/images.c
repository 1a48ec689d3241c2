/* CUDA's and HIP's texture and surface objects, and OpenCL C's images and samplers. */
#include "conformance/cases/sources/support.h"

/* On its own backend too, source with images goes through clang. Without that only the module runs.
 */
static weft_kernel *kernel_of(wf_test *t, const char *name, int build) {
    const weft_kernel_options probe = {
        .source = {.path = "probe.cl", .code = "kernel void k() {}"}};
    weft_reflection *reflection = NULL;
    bool builds = !build || (t->info->native_language &&
                             weft_reflect(&probe, &reflection) != WEFT_ERROR_UNSUPPORTED);
    weft_reflection_release(reflection);
    return builds && build < 2 ? wf_c_kernel(t, name, build, (weft_kernel_options){0}) : NULL;
}

static weft_binding image_of(wf_test *t, const void *texels, weft_image shape) {
    weft_view view = wf_input(t, texels, weft_image_size(shape));
    shape.buffer = view.buffer;
    shape.offset = view.offset;
    return weft_bind_image(0, shape);
}

static weft_binding plane(wf_test *t) {
    static const float texels[] = {0, 1, 2, 3, 4, 5, 6, 7, 100, 200};
    return image_of(t, texels, (weft_image){NULL, 0, 4, 2, 1, WEFT_FORMAT_R32F, .levels = 2});
}

static weft_binding pairs(wf_test *t) {
    return image_of(t, (int8_t[]){1, 2, -3, -4},
                    (weft_image){NULL, 0, 2, 1, 1, .format = WEFT_FORMAT_RG8I});
}

static weft_binding faces(wf_test *t) {
    float texels[2 * 2 * 6];
    for (size_t i = 0; i < WF_LENGTH(texels); i++) {
        texels[i] = (float)i;
    }
    return image_of(t, texels,
                    (weft_image){NULL, 0, 2, 2, 6, WEFT_FORMAT_R32F, .kind = WEFT_IMAGE_CUBE});
}

static weft_binding colours(wf_test *t) {
    static const uint32_t texels[] = {1, 2, 3, 0x07060504};
    return image_of(t, texels, (weft_image){NULL, 0, 2, 2, 1, .format = WEFT_FORMAT_RGBA8});
}

static void expect_texture_objects(wf_test *t, weft_kernel *kernel) {
    enum { PARAMETERS = 9, PLANE = 1, UNUSED = 4, LAYERS = 6 };
    const float want[] = {1.25F, 200, 100, 5 + 60 + 200 + 1000, -3, -4, 15, 17, 5, 0};
    weft_view out = wf_output(t, sizeof want);
    weft_binding surface = colours(t);
    weft_binding bindings[] = {WF_POINTER(out),
                               plane(t),
                               WF_VALUE(float, 0.25F),
                               pairs(t),
                               {0},
                               faces(t),
                               faces(t),
                               surface,
                               WF_VALUE(int, 0),
                               weft_bind_sampler(PLANE, WEFT_FILTER_LINEAR, WEFT_ADDRESS_CLAMP),
                               weft_bind_sampler(LAYERS, WEFT_FILTER_NEAREST, WEFT_ADDRESS_CLAMP)};
    bindings[PARAMETERS].sampler.mip_filter = WEFT_FILTER_NEAREST;
    bindings[PARAMETERS + 1].sampler.coordinates = WEFT_COORDINATES_NORMALIZED;
    for (uint32_t i = 0; i < PARAMETERS; i++) {
        bindings[i].binding = i;
    }
    const weft_resource_info *parameters = weft_kernel_get_info(kernel)->resources;
    WF_EQUAL(t, parameters[UNUSED].type, WEFT_RESOURCE_SAMPLED_IMAGE);
    WF_EXPECT(t, !parameters[UNUSED].used);
    WF_EQUAL(t, parameters[LAYERS].image_kind, WEFT_IMAGE_ARRAY);
    WF_OK(t, weft_dispatch(
                 t->queue, kernel, weft_grid1(1),
                 &(weft_arguments){.bindings = bindings, .binding_count = WF_LENGTH(bindings)}));
    wf_expect_exact(t, "results", WEFT_TYPE_F32, out, want);
    wf_expect_exact(t, "surface", WEFT_TYPE_U32, weft_image_view(surface.image),
                    (uint32_t[]){1, 0x04050607, 0x3F800000, 0x07060504});
}

static void cuda_textures(wf_test *t) {
    weft_kernel *kernel;
    for (int build = 0; (kernel = kernel_of(t, "textures.cu", build)); build++) {
        expect_texture_objects(t, kernel);
    }
}

static void hip_textures(wf_test *t) {
    weft_kernel *kernel;
    for (int build = 0; (kernel = kernel_of(t, "textures.hip", build)); build++) {
        expect_texture_objects(t, kernel);
    }
}

static void opencl_images(wf_test *t) {
    const float want[] = {1.25F, 6, 7, 0, 7, -4, 13, 6, 42, 2};
    weft_kernel *kernel;
    for (int build = 0; (kernel = kernel_of(t, "images.cl", build)); build++) {
        weft_view out = wf_output(t, sizeof want);
        weft_binding target = colours(t);
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out), plane(t),
                weft_bind_sampler(0, WEFT_FILTER_LINEAR, WEFT_ADDRESS_CLAMP),
                WF_VALUE(float, 0.25F), pairs(t), faces(t), {0}, target);
        wf_expect_exact(t, "results", WEFT_TYPE_F32, out, want);
        wf_expect_exact(t, "target", WEFT_TYPE_U32, weft_image_view(target.image),
                        (uint32_t[]){1, 0xFFFF3300, 3, 0x07060504});
    }
}

const wf_case wf_c_images_cases[] = {
    WF_CASE(cuda_textures),
    WF_CASE(hip_textures),
    WF_CASE(opencl_images),
    {0},
};
