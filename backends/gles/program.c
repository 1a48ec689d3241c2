/* SPIR-V becomes ESSL on the caller's thread, and a program on the worker. */
#include "backends/gles/gles.h"

#include "base/dump.h"
#include "compiler/targets/export/cross.h"

#include <stdlib.h>
#include <string.h>

typedef struct creation {
    const wf_bytes *text;
    const wf_bytes *cached; /* a GLenum that names the format, and a program's binary */
    wf_bytes *binary;
    wf_gl_program *program;
} creation;

static GLint locate_arguments(const wf_gl_context *gl, GLuint program) {
    static const GLenum properties[] = {GL_TYPE, GL_LOCATION};
    GLint count = 0;
    gl->GetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    for (GLint i = 0; i < count; i++) {
        GLint values[2] = {0};
        gl->GetProgramResourceiv(program, GL_UNIFORM, (GLuint)i, 2, properties, 2, NULL, values);
        if (values[0] == GL_UNSIGNED_INT_VEC4) { /* The others are samplers. */
            return values[1];
        }
    }
    return -1;
}

/* Deletes the program if it has failed. */
static weft_status finish_linking(const wf_gl_context *gl, wf_gl_program *program) {
    GLint linked = GL_FALSE;
    gl->GetProgramiv(program->name, GL_LINK_STATUS, &linked);
    program->arguments = linked ? locate_arguments(gl, program->name) : -1;
    weft_status status = wf_gl_check(gl, "build a program");
    if (status == WEFT_OK && !linked) {
        char log[1024] = "";
        gl->GetProgramInfoLog(program->name, sizeof log, NULL, log);
        status = wf_fail(WEFT_ERROR_UNSUPPORTED, "OpenGL ES cannot link it: %s", log);
    }
    if (status != WEFT_OK) {
        gl->DeleteProgram(program->name);
    }
    return status;
}

weft_status wf_gl_compile(wf_gl_device *device, const char *text, wf_gl_program *program) {
    const wf_gl_context *gl = &device->gl;
    GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    GLint compiled = GL_FALSE;
    char log[1024] = "";
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
    if (compiled) {
        program->name = gl->CreateProgram();
        gl->AttachShader(program->name, shader);
        gl->ProgramParameteri(program->name, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        gl->LinkProgram(program->name);
    }
    gl->DeleteShader(shader);
    if (compiled) {
        return finish_linking(gl, program);
    }
    WF_TRY(wf_gl_check(gl, "compile a kernel"));
    return wf_fail(WEFT_ERROR_UNSUPPORTED, "OpenGL ES cannot compile it: %s", log);
}

static void save(const wf_gl_context *gl, GLuint program, wf_bytes *binary) {
    GLint size = 0;
    GLenum format = 0;
    gl->GetProgramiv(program, GL_PROGRAM_BINARY_LENGTH, &size);
    char *saved = size ? wf_bytes_extend(binary, sizeof format + (size_t)size) : NULL;
    if (saved) {
        gl->GetProgramBinary(program, size, NULL, &format, saved + sizeof format);
        memcpy(saved, &format, sizeof format);
    }
    if (gl->GetError() != GL_NO_ERROR) {
        wf_bytes_truncate(binary, 0);
    }
}

static weft_status create(wf_gl_device *device, void *argument) {
    const creation *job = argument;
    const wf_gl_context *gl = &device->gl;
    if (job->cached) {
        GLenum format = 0;
        memcpy(&format, job->cached->data, sizeof format);
        job->program->name = gl->CreateProgram();
        gl->ProgramBinary(job->program->name, format, job->cached->data + sizeof format,
                          (GLsizei)(job->cached->size - sizeof format));
        return finish_linking(gl, job->program);
    }
    WF_TRY(wf_gl_compile(device, job->text->data, job->program));
    if (job->binary) {
        save(gl, job->program->name, job->binary);
    }
    return WEFT_OK;
}

static weft_status write_essl(const wf_code *code, wf_bytes *text) {
    const wf_cross_options options = {.dialect = WF_CROSS_ESSL, .generated = true};
    WF_TRY(wf_cross_compile(code->text, &options, text));
    return wf_dump(code->name, "essl", text);
}

weft_status wf_gl_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created) {
    (void)signature; /* ESSL is portable source to Weft */
    wf_gl_device *device = (wf_gl_device *)handle;
    if (desc->slot_count > device->max_bindings) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "it uses %u buffers, over the device's limit of %u",
                       desc->slot_count, device->max_bindings);
    }
    wf_bytes text = {0};
    creation job = {&text, desc->cached, binary, calloc(1, sizeof(wf_gl_program))};
    weft_status status = !job.program   ? wf_out_of_memory()
                         : desc->cached ? WEFT_OK
                                        : write_essl(&desc->code, &text);
    status = status == WEFT_OK ? wf_gl_call(device, create, &job) : status;
    wf_bytes_free(&text);
    if (status != WEFT_OK) {
        free(job.program);
        return status;
    }
    job.program->texture_count = desc->calling.texture_count;
    for (uint32_t i = 0; i < desc->calling.texture_count; i++) {
        job.program->samplers[i] = desc->calling.textures[i].sampler;
    }
    *created = (wf_program *)job.program;
    return WEFT_OK;
}

static weft_status destroy(wf_gl_device *device, void *argument) {
    device->gl.UseProgram(device->bound_program = 0);
    device->gl.DeleteProgram(((wf_gl_program *)argument)->name);
    return WEFT_OK;
}

void wf_gl_program_destroy(wf_device *handle, wf_program *program) {
    wf_gl_call((wf_gl_device *)handle, destroy, program);
    free(program);
}
