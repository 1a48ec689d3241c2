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

#define WF_GL_MAX_DISPLAYS 32

#define WF_GL_FUNCTIONS(X)                                                                         \
    X(ActiveTexture)                                                                               \
    X(AttachShader)                                                                                \
    X(BindBuffer)                                                                                  \
    X(BindBufferRange)                                                                             \
    X(BindImageTexture)                                                                            \
    X(BindSampler)                                                                                 \
    X(BindTexture)                                                                                 \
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
    X(DeleteTextures)                                                                              \
    X(DispatchCompute)                                                                             \
    X(DispatchComputeIndirect)                                                                     \
    X(FenceSync)                                                                                   \
    X(Flush)                                                                                       \
    X(GenBuffers)                                                                                  \
    X(GenQueries)                                                                                  \
    X(GenSamplers)                                                                                 \
    X(GenTextures)                                                                                 \
    X(GetError)                                                                                    \
    X(GetInteger64v)                                                                               \
    X(GetIntegeri_v)                                                                               \
    X(GetIntegerv)                                                                                 \
    X(GetProgramBinary)                                                                            \
    X(GetProgramInfoLog)                                                                           \
    X(GetProgramResourceiv)                                                                        \
    X(GetProgramiv)                                                                                \
    X(GetShaderInfoLog)                                                                            \
    X(GetShaderiv)                                                                                 \
    X(GetString)                                                                                   \
    X(LinkProgram)                                                                                 \
    X(MapBufferRange)                                                                              \
    X(MemoryBarrier)                                                                               \
    X(PixelStorei)                                                                                 \
    X(ProgramBinary)                                                                               \
    X(ProgramParameteri)                                                                           \
    X(SamplerParameteri)                                                                           \
    X(ShaderSource)                                                                                \
    X(TexStorage2D)                                                                                \
    X(TexStorage3D)                                                                                \
    X(TexSubImage2D)                                                                               \
    X(TexSubImage3D)                                                                               \
    X(Uniform4uiv)                                                                                 \
    X(UseProgram)
/* Null without their extensions. */
#define WF_GL_TIMER_FUNCTIONS(X) X(GetQueryObjectui64vEXT) X(GetQueryivEXT) X(QueryCounterEXT)
#define WF_GL_ROBUSTNESS_FUNCTIONS(X) X(GetGraphicsResetStatusEXT)

typedef struct wf_gl_context {
    EGLDisplay display;
    EGLContext handle;
    bool ready; /* it is current, and has its functions */
    bool software;
#define X(name) __typeof__(gl##name) *(name);
    WF_GL_FUNCTIONS(X)
    WF_GL_TIMER_FUNCTIONS(X)
    WF_GL_ROBUSTNESS_FUNCTIONS(X)
#undef X
} wf_gl_context;

/* Loads EGL, and tells how many devices it lists. Some may not work. */
weft_status wf_gl_count_displays(uint32_t *count);
/* Whether EGL lists a hardware device. This does not start any driver. */
bool wf_gl_may_have_gpu(void);
/* `gl` arrives zeroed, and is to be destroyed after a failure too. */
weft_status wf_gl_context_create(uint32_t display, wf_gl_context *gl);
void wf_gl_context_destroy(wf_gl_context *gl);

bool wf_gl_has(const wf_gl_context *gl, const char *extension);
uint32_t wf_gl_integer(const wf_gl_context *gl, GLenum name);
/* Takes the context's errors, if it has any, for the message "OpenGL ES cannot ACTION". */
weft_status wf_gl_check(const wf_gl_context *gl, const char *action);

#endif
