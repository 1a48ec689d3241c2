#include "backends/gles/context.h"

#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define EGL_FUNCTIONS(X)                                                                           \
    X(BindAPI)                                                                                     \
    X(ChooseConfig)                                                                                \
    X(CreateContext)                                                                               \
    X(DestroyContext)                                                                              \
    X(GetDisplay)                                                                                  \
    X(GetError) X(GetProcAddress) X(Initialize) X(MakeCurrent) X(QueryString) X(ReleaseThread)

typedef struct library {
#define X(name) __typeof__(egl##name) *(name);
    EGL_FUNCTIONS(X)
#undef X
    PFNEGLGETPLATFORMDISPLAYEXTPROC GetPlatformDisplayEXT;
    EGLDeviceEXT devices[WF_GL_MAX_DISPLAYS];
    bool software[WF_GL_MAX_DISPLAYS];
    EGLint device_count; /* 0 where there is only the default display */
    weft_status status;
    char failure[512];
} library;

static library egl;

/* Whether a list of words, which may be null, has this one. */
static bool lists(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += length) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) {
            return true;
        }
    }
    return false;
}

/* ---- Displays ---- */

static void list_devices(void) {
    PFNEGLQUERYDEVICESEXTPROC list = (__typeof__(list))egl.GetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC ask =
        (__typeof__(ask))egl.GetProcAddress("eglQueryDeviceStringEXT");
    egl.GetPlatformDisplayEXT =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)egl.GetProcAddress("eglGetPlatformDisplayEXT");
    if (!list || !ask || !list(WF_GL_MAX_DISPLAYS, egl.devices, &egl.device_count)) {
        egl.device_count = 0;
        return;
    }
    for (EGLint i = 0; i < egl.device_count; i++) {
        egl.software[i] = lists(ask(egl.devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software");
    }
}

static void load_once(void) {
    static const char *const names[] = {"libEGL.so.1", NULL};
    static const wf_symbol symbols[] = {
#define X(name) {"egl" #name, offsetof(library, name), false},
        EGL_FUNCTIONS(X)
#undef X
    };
    egl.status = wf_load_library("EGL library", names, symbols, WF_COUNT(symbols), &egl);
    snprintf(egl.failure, sizeof egl.failure, "%s", weft_last_error());
    if (egl.status == WEFT_OK &&
        lists(egl.QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS), "EGL_EXT_platform_device")) {
        list_devices();
    }
}

weft_status wf_gl_count_displays(uint32_t *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    *count = egl.device_count ? (uint32_t)egl.device_count : 1;
    return egl.status == WEFT_OK ? WEFT_OK : wf_fail(egl.status, "%s", egl.failure);
}

bool wf_gl_may_have_gpu(void) {
    uint32_t count = 0;
    return wf_gl_count_displays(&count) == WEFT_OK && memchr(egl.software, false, count);
}

static weft_status egl_failure(const char *action) {
    return wf_fail(WEFT_ERROR_DRIVER, "EGL cannot %s (error %#x)", action,
                   (unsigned)egl.GetError());
}

/* A display is never terminated: the program may be using it too. */
static weft_status open_display(uint32_t index, wf_gl_context *gl) {
    gl->display = egl.device_count
                      ? egl.GetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, egl.devices[index], NULL)
                      : egl.GetDisplay(EGL_DEFAULT_DISPLAY);
    gl->software = egl.software[index];
    return egl.Initialize(gl->display, NULL, NULL) ? WEFT_OK : egl_failure("open a display");
}

/* ---- Contexts ---- */

static bool make_current(wf_gl_context *gl, bool reports_resets) {
    const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE, 0,
                             EGL_NONE};
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        3,
        EGL_CONTEXT_MINOR_VERSION,
        1,
        reports_resets ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT : EGL_NONE,
        EGL_LOSE_CONTEXT_ON_RESET_EXT,
        EGL_NONE,
    };
    EGLConfig config = EGL_NO_CONFIG_KHR; /* a device that cannot draw has no config */
    EGLint count = 0;
    if (egl.BindAPI(EGL_OPENGL_ES_API) &&
        egl.ChooseConfig(gl->display, wanted, &config, 1, &count)) {
        gl->handle = egl.CreateContext(gl->display, config, EGL_NO_CONTEXT, attributes);
    }
    return gl->handle && egl.MakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->handle);
}

/* EGL may give an address for a function that the driver lacks, so the extensions decide. */
static weft_status load_functions(wf_gl_context *gl, bool reports_resets) {
    bool complete = true;
#define X(name)                                                                                    \
    gl->name = (__typeof__(gl->name))egl.GetProcAddress("gl" #name);                               \
    complete &= gl->name != NULL;
    WF_GL_FUNCTIONS(X)
    if (!complete || !wf_gl_has(gl, "GL_EXT_buffer_storage")) {
        return wf_fail(WEFT_ERROR_DRIVER,
                       "the driver lacks a part of OpenGL ES 3.1 or of GL_EXT_buffer_storage");
    }
    if (wf_gl_has(gl, "GL_EXT_disjoint_timer_query")) {
        WF_GL_TIMER_FUNCTIONS(X)
    }
    if (reports_resets && wf_gl_has(gl, "GL_EXT_robustness")) {
        WF_GL_ROBUSTNESS_FUNCTIONS(X)
    }
#undef X
    gl->ready = true;
    return WEFT_OK;
}

weft_status wf_gl_context_create(uint32_t display, wf_gl_context *gl) {
    WF_TRY(open_display(display, gl));
    bool reports_resets =
        lists(egl.QueryString(gl->display, EGL_EXTENSIONS), "EGL_EXT_create_context_robustness");
    return make_current(gl, reports_resets)
               ? load_functions(gl, reports_resets)
               : egl_failure("make an OpenGL ES 3.1 context with no surface");
}

void wf_gl_context_destroy(wf_gl_context *gl) {
    if (gl->handle) {
        egl.MakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        egl.DestroyContext(gl->display, gl->handle);
    }
    egl.ReleaseThread();
}

/* ---- Queries ---- */

bool wf_gl_has(const wf_gl_context *gl, const char *extension) {
    return lists((const char *)gl->GetString(GL_EXTENSIONS), extension);
}

uint32_t wf_gl_integer(const wf_gl_context *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return (uint32_t)value;
}

weft_status wf_gl_check(const wf_gl_context *gl, const char *action) {
    enum { MAX_FLAGS = 8 }; /* a driver may keep one for each kind of error */
    GLenum error = gl->GetError();
    if (error == GL_NO_ERROR) {
        return WEFT_OK;
    }
    for (int n = 1; n < MAX_FLAGS && gl->GetError() != GL_NO_ERROR; n++) {
    }
    weft_status status = error == GL_OUT_OF_MEMORY      ? WEFT_ERROR_OUT_OF_MEMORY
                         : error == GL_CONTEXT_LOST_KHR ? WEFT_ERROR_DEVICE_LOST
                                                        : WEFT_ERROR_DRIVER;
    return wf_fail(status, "OpenGL ES cannot %s (error %#x)", action, error);
}
