/* A headless OpenGL ES context, current on the thread that creates it. */
#ifndef WEFT_BACKENDS_GLES_CONTEXT_H
#define WEFT_BACKENDS_GLES_CONTEXT_H

#include "base/error.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
/* This one needs the types above. */
#define GL_GLEXT_PROTOTYPES
#include <GLES2/gl2ext.h>

#define WF_GL_FUNCTIONS(X)                                                                         \
    X(AttachShader)                                                                                \
    X(BindBuffer)                                                                                  \
    X(BindBufferRange)                                                                             \
    X(BufferStorageEXT)                                                                            \
    X(ClientWaitSync)                                                                              \
    X(CompileShader)                                                                               \
    X(CopyBufferSubData)                                                                           \
    X(CreateProgram)                                                                               \
    X(CreateShader)                                                                                \
    X(DeleteBuffers)                                                                               \
    X(DeleteProgram)                                                                               \
    X(DeleteQueries)                                                                               \
    X(DeleteShader)                                                                                \
    X(DeleteSync)                                                                                  \
    X(DispatchCompute)                                                                             \
    X(DispatchComputeIndirect)                                                                     \
    X(FenceSync)                                                                                   \
    X(Flush)                                                                                       \
    X(GenBuffers)                                                                                  \
    X(GenQueries)                                                                                  \
    X(GetError)                                                                                    \
    X(GetGraphicsResetStatusEXT)                                                                   \
    X(GetInteger64v)                                                                               \
    X(GetIntegeri_v)                                                                               \
    X(GetIntegerv)                                                                                 \
    X(GetProgramBinary)                                                                            \
    X(GetProgramInfoLog)                                                                           \
    X(GetProgramiv)                                                                                \
    X(GetQueryObjectui64vEXT)                                                                      \
    X(GetShaderInfoLog)                                                                            \
    X(GetShaderiv)                                                                                 \
    X(GetString)                                                                                   \
    X(GetUniformLocation)                                                                          \
    X(LinkProgram)                                                                                 \
    X(MapBufferRange)                                                                              \
    X(MemoryBarrier)                                                                               \
    X(ProgramBinary)                                                                               \
    X(QueryCounterEXT)                                                                             \
    X(ShaderSource)                                                                                \
    X(Uniform1uiv)                                                                                 \
    X(UseProgram)

typedef struct wf_gl_context {
    EGLDisplay display;
    EGLContext handle;
    bool software;
    bool reports_resets;
#define X(name) __typeof__(gl##name) *(name);
    WF_GL_FUNCTIONS(X)
#undef X
} wf_gl_context;

/* Loads EGL, and tells how many devices it lists. Some may not work. */
weft_status wf_gl_count_displays(uint32_t *count);
/* `gl` arrives zeroed, and is to be destroyed after a failure too. */
weft_status wf_gl_context_create(uint32_t display, wf_gl_context *gl);
void wf_gl_context_destroy(wf_gl_context *gl);
bool wf_gl_has(const wf_gl_context *gl, const char *extension);
/* Takes the context's error, if it has one, for the message "OpenGL ES cannot ACTION". */
weft_status wf_gl_check(const wf_gl_context *gl, const char *action);

#endif
