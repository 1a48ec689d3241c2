/* A plan of launches through OpenGL ES: a context on the calling thread, a barrier between
 * dependent launches, and glFinish. */
#include "bench/baselines/baselines.h"
#include "bench/baselines/library.h"
#include "bench/launches.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <string.h>

#define EGL_FUNCTIONS(X)                                                                           \
    X(eglCreateContext)                                                                            \
    X(eglDestroyContext)                                                                           \
    X(eglGetCurrentContext)                                                                        \
    X(eglGetPlatformDisplay)                                                                       \
    X(eglGetProcAddress)                                                                           \
    X(eglInitialize)                                                                               \
    X(eglMakeCurrent)
#define GL_FUNCTIONS(X)                                                                            \
    X(glBindBuffer)                                                                                \
    X(glBindBufferRange)                                                                           \
    X(glBufferData)                                                                                \
    X(glCreateShaderProgramv)                                                                      \
    X(glDispatchCompute)                                                                           \
    X(glFinish)                                                                                    \
    X(glGenBuffers)                                                                                \
    X(glGetString)                                                                                 \
    X(glGetUniformLocation)                                                                        \
    X(glMapBufferRange)                                                                            \
    X(glMemoryBarrier)                                                                             \
    X(glUniform1ui)                                                                                \
    X(glUnmapBuffer)                                                                               \
    X(glUseProgram)

typedef struct launcher {
    struct {
        EGL_FUNCTIONS(WF_DECLARED_MEMBER)
    } egl;
    GL_FUNCTIONS(WF_DECLARED_MEMBER)
    EGLDisplay display;
    EGLContext context;
    GLuint buffer;
    GLuint programs[WF_STEP_KERNELS];
    GLint values[WF_STEP_KERNELS];
} launcher;

/* A trial may be prepared on one thread and timed on another. */
static bool take_context(wf_trial *trial, const launcher *gl) {
    if (gl->egl.eglGetCurrentContext() != gl->context &&
        !gl->egl.eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context)) {
        wf_trial_fault(trial, WF_FAILED, "another thread has the OpenGL ES context");
    }
    return wf_trial_fine(trial);
}

static void leave_context(const launcher *gl) {
    gl->egl.eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

static void close_launcher(wf_trial *trial, void *state) {
    (void)trial;
    launcher *gl = state;
    if (gl->context) {
        leave_context(gl);
        gl->egl.eglDestroyContext(gl->display, gl->context);
        gl->context = EGL_NO_CONTEXT;
    }
}

static bool open_context(wf_trial *trial, launcher *gl) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)gl->egl.eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[16];
    EGLint count = 0;
#define LOAD(name) gl->name = (__typeof__(gl->name))gl->egl.eglGetProcAddress(#name);
    GL_FUNCTIONS(LOAD)
    for (EGLint i = 0; list && list(16, devices, &count) && i < count; i++) {
        gl->display = gl->egl.eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        gl->egl.eglInitialize(gl->display, NULL, NULL);
        gl->context =
            gl->egl.eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
        if (gl->context &&
            gl->egl.eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context) &&
            strcmp((const char *)gl->glGetString(GL_RENDERER), trial->info->name) == 0) {
            return true;
        }
        close_launcher(trial, gl);
    }
    wf_trial_fault(trial, WF_FAILED, "EGL does not list %s", trial->info->name);
    return false;
}

static void open_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    launcher *gl = state;
    if (!wf_baseline_load(trial, (const char *[]){"libEGL.so.1", NULL},
                          (const char *[]){EGL_FUNCTIONS(WF_DECLARED_NAME) NULL}, &gl->egl) ||
        !open_context(trial, gl)) {
        return;
    }
    size_t size = plan->slot_count * WF_SLOT_SIZE;
    void *zeros = wf_trial_allocate(trial, size);
    gl->glGenBuffers(1, &gl->buffer);
    gl->glBindBuffer(GL_SHADER_STORAGE_BUFFER, gl->buffer);
    gl->glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size,
                     zeros ? memset(zeros, 0, size) : NULL, GL_STATIC_COPY);
    for (uint32_t i = 0; i < plan->kernel_count && wf_trial_fine(trial); i++) {
        char *text = wf_step_compile(trial, "step.comp", i, "essl", NULL, &size);
        if (text) { /* a program that does not link shows in the result */
            gl->programs[i] =
                gl->glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, (const char *[]){text});
            gl->values[i] = gl->glGetUniformLocation(gl->programs[i], "parameters.value");
        }
        weft_free(text);
    }
    leave_context(gl);
}

static void run_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *gl = state;
    if (!take_context(trial, gl)) {
        return;
    }
    for (uint32_t i = 0; i < plan->count; i++) {
        const wf_planned_launch *launch = &plan->launches[i];
        if (i == 0 || plan->kind != WF_PLAN_INDEPENDENT) {
            gl->glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
        }
        if (i == 0 || launch->kernel != launch[-1].kernel) {
            gl->glUseProgram(gl->programs[launch->kernel]);
        }
        gl->glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, gl->buffer,
                              (GLintptr)(launch->from * WF_SLOT_SIZE), WF_SLOT_SIZE);
        gl->glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, gl->buffer,
                              (GLintptr)(launch->to * WF_SLOT_SIZE), WF_SLOT_SIZE);
        gl->glUniform1ui(gl->values[launch->kernel], launch->value);
        gl->glDispatchCompute(launch->groups, 1, 1);
    }
}

static void wait_for_launcher(wf_trial *trial, void *state) {
    (void)trial;
    ((const launcher *)state)->glFinish();
}

static void verify_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *gl = state;
    gl->glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    const uint32_t *words =
        gl->glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0,
                             (GLsizeiptr)(plan->slot_count * WF_SLOT_SIZE), GL_MAP_READ_BIT);
    if (!words) {
        wf_trial_fault(trial, WF_FAILED, "OpenGL ES cannot map the result");
        return;
    }
    wf_plan_verify(trial, words);
    gl->glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
    leave_context(gl);
}

const wf_implementation wf_raw_gles = {
    .name = "raw",
    .backend = "gles",
    .state_size = sizeof(launcher),
    .open = open_launcher,
    .run = run_launcher,
    .wait = wait_for_launcher,
    .verify = verify_launcher,
    .close = close_launcher,
};
