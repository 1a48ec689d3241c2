/* Images and samplers, which Python holds as the bytes of their bindings. */
#include "python/extension/module.h"

#include <string.h>

static PyObject *bytes_of(weft_binding binding) {
    return PyBytes_FromStringAndSize((const char *)&binding, sizeof binding);
}

/* Takes a format, a width, a height, a depth, a kind and a number of levels. */
static int to_shape(PyObject *tuple, weft_image *image) {
    unsigned char format, kind, levels;
    *image = (weft_image){0};
    if (!PyArg_Parse(tuple, "(bO&O&O&bb)", &format, U32(image->width), U32(image->height),
                     U32(image->depth), &kind, &levels)) {
        return 0;
    }
    image->format = (weft_format)format;
    image->kind = (weft_image_kind)kind;
    image->levels = levels;
    return 1;
}

WF_PY_FUNCTION(create_image) {
    weft_queue *queue;
    weft_image shape, image;
    weft_buffer_options options = {0};
    WF_PY_PARSE("O&O&i", QUEUE(queue), to_shape, &shape, &options.memory);
    WF_PY_RETURN_VALUE(weft_image_create_like(queue, shape, &options, &image),
                       wf_py_own_buffer(image.buffer));
}

/* Gives a level's offset from the image's start, and its extents. */
WF_PY_FUNCTION(image_level) {
    weft_image image;
    uint32_t level;
    WF_PY_PARSE("O&O&", to_shape, &image, U32(level));
    image = weft_image_level(image, level);
    return Py_BuildValue("KIII", image.offset, image.width, image.height, image.depth);
}

WF_PY_FUNCTION(format_layout) {
    weft_format format;
    WF_PY_PARSE("i", &format);
    weft_format_layout layout = weft_format_get_layout(format);
    return Py_BuildValue("iIn", layout.type, layout.channels, (Py_ssize_t)weft_format_size(format));
}

WF_PY_FUNCTION(image_binding) {
    weft_image image;
    WF_PY_PARSE("O&O&O&", to_shape, &image, wf_py_to_buffer, &image.buffer, U64(image.offset));
    return bytes_of(weft_bind_image(0, image));
}

WF_PY_FUNCTION(has_texture) {
    weft_image image;
    WF_PY_PARSE("O&O&O&", to_shape, &image, wf_py_to_buffer, &image.buffer, U64(image.offset));
    return PyBool_FromLong(weft_image_has_texture(image));
}

WF_PY_FUNCTION(sampler_binding) {
    weft_binding binding = {.type = WEFT_BINDING_SAMPLER};
    weft_sampler *sampler = &binding.sampler;
    memset(sampler, 0, sizeof *sampler);
    WF_PY_PARSE("iiii", &sampler->filter, &sampler->address, &sampler->mip_filter,
                &sampler->coordinates);
    return bytes_of(binding);
}

PyMethodDef wf_py_image_functions[] = {
    WF_PY_ENTRY(create_image),
    WF_PY_ENTRY(image_level),
    WF_PY_ENTRY(image_binding),
    WF_PY_ENTRY(has_texture),
    WF_PY_ENTRY(format_layout),
    WF_PY_ENTRY(sampler_binding),
    {0},
};
