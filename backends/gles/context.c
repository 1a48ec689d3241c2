#include "backends/gles/context.h"

#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DISPLAYS = 32 };

#define EGL_FUNCTIONS(X)                                                                           \
    X(BindAPI)                                                                                     \
    X(CreateContext)                                                                               \
    X(DestroyContext)                                                                              \
    X(GetDisplay)                                                                                  \
    X(GetError) X(GetProcAddress) X(Initialize) X(MakeCurrent) X(QueryString) X(ReleaseThread)

typedef struct library {
#define X(name) __typeof__(egl##name) *(name);
    EGL_FUNCTIONS(X)
#undef X
    EGLDeviceEXT devices[MAX_DISPLAYS];
    EGLint device_count; /* 0 where there is only the default display */
    weft_status status;
    char failure[512];
} library;

static library egl;

static bool lists(const char *list, const char *name) {
    for (const char *at = list; at && (at = strstr(at, name)); at++) {
        if (strchr(" ", at[strlen(name)])) {
            return true;
        }
    }
    return false;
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
        ((PFNEGLQUERYDEVICESEXTPROC)egl.GetProcAddress("eglQueryDevicesEXT"))(
            MAX_DISPLAYS, egl.devices, &egl.device_count);
    }
}

weft_status wf_gl_count_displays(uint32_t *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    *count = egl.device_count ? (uint32_t)egl.device_count : 1;
    return egl.status == WEFT_OK ? WEFT_OK : wf_fail(egl.status, "%s", egl.failure);
}

static weft_status egl_failure(const char *action) {
    return wf_fail(WEFT_ERROR_DRIVER, "EGL cannot %s (error %#x)", action,
                   (unsigned)egl.GetError());
}

/* A display is never terminated: the program may be using it too. */
static weft_status open_display(uint32_t index, wf_gl_context *gl) {
    if (egl.device_count) {
        EGLDeviceEXT device = egl.devices[index];
        gl->display = ((PFNEGLGETPLATFORMDISPLAYEXTPROC)egl.GetProcAddress(
            "eglGetPlatformDisplayEXT"))(EGL_PLATFORM_DEVICE_EXT, device, NULL);
        gl->software = lists(((PFNEGLQUERYDEVICESTRINGEXTPROC)egl.GetProcAddress(
                                 "eglQueryDeviceStringEXT"))(device, EGL_EXTENSIONS),
                             "EGL_MESA_device_software");
    } else {
        gl->display = egl.GetDisplay(EGL_DEFAULT_DISPLAY);
    }
    return egl.Initialize(gl->display, NULL, NULL) ? WEFT_OK : egl_failure("open a display");
}

weft_status wf_gl_context_create(uint32_t display, wf_gl_context *gl) {
    WF_TRY(open_display(display, gl));
    gl->reports_resets =
        lists(egl.QueryString(gl->display, EGL_EXTENSIONS), "EGL_EXT_create_context_robustness");
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        3,
        EGL_CONTEXT_MINOR_VERSION,
        1,
        gl->reports_resets ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT : EGL_NONE,
        EGL_LOSE_CONTEXT_ON_RESET_EXT,
        EGL_NONE,
    };
    egl.BindAPI(EGL_OPENGL_ES_API);
    gl->handle = egl.CreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!gl->handle || !egl.MakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->handle)) {
        return egl_failure("make an OpenGL ES 3.1 context with no surface");
    }
#define X(name) gl->name = (__typeof__(gl->name))egl.GetProcAddress("gl" #name);
    WF_GL_FUNCTIONS(X)
#undef X
    gl->reports_resets &= wf_gl_has(gl, "GL_EXT_robustness");
    return wf_gl_has(gl, "GL_EXT_buffer_storage")
               ? WEFT_OK
               : wf_fail(WEFT_ERROR_DRIVER, "the OpenGL ES driver lacks GL_EXT_buffer_storage");
}

void wf_gl_context_destroy(wf_gl_context *gl) {
    if (gl->handle) {
        egl.MakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        egl.DestroyContext(gl->display, gl->handle);
    }
    egl.ReleaseThread();
}

bool wf_gl_has(const wf_gl_context *gl, const char *extension) {
    return lists((const char *)gl->GetString(GL_EXTENSIONS), extension);
}

weft_status wf_gl_check(const wf_gl_context *gl, const char *action) {
    GLenum error = gl->GetError();
    if (error == GL_NO_ERROR) {
        return WEFT_OK;
    }
    weft_status status = error == GL_OUT_OF_MEMORY      ? WEFT_ERROR_OUT_OF_MEMORY
                         : error == GL_CONTEXT_LOST_KHR ? WEFT_ERROR_DEVICE_LOST
                                                        : WEFT_ERROR_DRIVER;
    return wf_fail(status, "OpenGL ES cannot %s (error %#x)", action, error);
}
