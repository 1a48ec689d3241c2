/* Weft leaves a program's own GL context, and its thread's EGL state, as they were. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <weft/weft.h>

#define GL(name) ((__typeof__(gl##name) *)eglGetProcAddress("gl" #name))

enum { BINDING_OFFSET = 256, NO_SUCH_ENUM = 0x7777 };

static const char source[] = "#version 310 es\n"
                             "layout(local_size_x = 1) in;\n"
                             "layout(binding = 0) buffer Count { uint count; };\n"
                             "void main() { count++; }\n";

typedef struct host {
    EGLDisplay display;
    EGLContext context;
    GLuint program, buffer;
} host;

/* Null past the last. */
static EGLDisplay display_at(EGLint index) {
    PFNEGLQUERYDEVICESEXTPROC list = (__typeof__(list))eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    assert_true(list && list(16, devices, &count));
    return index < count ? eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[index], NULL)
                         : EGL_NO_DISPLAY;
}

/* On the first display that has ES 3.1, which is also that of gles:0. */
static void open_context(host *self) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    for (EGLint i = 0; !self->context && (self->display = display_at(i)); i++) {
        eglInitialize(self->display, NULL, NULL);
        self->context = eglCreateContext(self->display, EGL_NO_CONFIG_KHR, NULL, version);
    }
    assert_true(self->context && eglMakeCurrent(self->display, NULL, NULL, self->context));
}

static void open_host(host *self) {
    static const uint32_t zeros[BINDING_OFFSET];
    open_context(self);
    self->program = GL(CreateShaderProgramv)(GL_COMPUTE_SHADER, 1, (const char *[]){source});
    GL(UseProgram)(self->program);
    GL(GenBuffers)(1, &self->buffer);
    GL(BindBuffer)(GL_COPY_WRITE_BUFFER, self->buffer);
    GL(BufferData)(GL_COPY_WRITE_BUFFER, sizeof zeros, zeros, GL_DYNAMIC_READ);
    GL(BindBufferRange)(GL_SHADER_STORAGE_BUFFER, 0, self->buffer, BINDING_OFFSET, sizeof *zeros);
    assert_int_equal(GL(GetError)(), GL_NO_ERROR);
}

/* Counts once more with what the host bound at its start, and returns the count. */
static uint32_t count_on_host(const host *self) {
    assert_ptr_equal(eglGetCurrentContext(), self->context);
    assert_ptr_equal(eglGetCurrentDisplay(), self->display);
    GL(DispatchCompute)(1, 1, 1);
    GL(MemoryBarrier)(GL_ALL_BARRIER_BITS);
    const uint32_t *mapped =
        GL(MapBufferRange)(GL_COPY_WRITE_BUFFER, BINDING_OFFSET, sizeof *mapped, GL_MAP_READ_BIT);
    assert_non_null(mapped);
    uint32_t count = *mapped;
    GL(UnmapBuffer)(GL_COPY_WRITE_BUFFER);
    return count;
}

static void close_host(const host *self) {
    assert_true(eglMakeCurrent(self->display, NULL, NULL, EGL_NO_CONTEXT));
    assert_true(eglDestroyContext(self->display, self->context));
}

/* Makes each kind of call, and calls `between` after each. */
static void use_weft(void (*between)(void *), void *context) {
#define STEP(call) (assert_int_equal(call, WEFT_OK), between(context))
    weft_device_list *list = NULL;
    weft_device *device = NULL;
    weft_kernel *kernel = NULL;
    weft_buffer *buffer = NULL;
    uint32_t count = 0;
    STEP(weft_list_devices(NULL, &list));
    weft_device_list_release(list);
    STEP(weft_device_open("gles", &device));
    weft_queue *queue = weft_device_queue(device);
    STEP(weft_kernel_create(device, &(weft_kernel_options){.source.code = source}, &kernel));
    STEP(weft_buffer_create(queue, 2 * sizeof count, NULL, &buffer));
    weft_view first = weft_slice(buffer, 0, sizeof count);
    weft_view second = weft_slice(buffer, sizeof count, sizeof count);
    weft_binding binding = weft_bind(0, first);
    STEP(weft_fill(queue, first, 100));
    STEP(weft_dispatch(queue, kernel, weft_grid1(1),
                       &(weft_arguments){.bindings = &binding, .binding_count = 1}));
    STEP(weft_copy(queue, second, first));
    STEP(weft_read(queue, second, &count));
    assert_int_equal(count, 101);
    weft_buffer_release(buffer);
    weft_kernel_release(kernel);
    weft_device_release(device);
    between(context);
}

typedef struct counting {
    host host;
    uint32_t count;
} counting;

static void expect_working_context(void *argument) {
    counting *state = argument;
    assert_int_equal(GL(GetError)(), GL_INVALID_ENUM);
    assert_int_equal(count_on_host(&state->host), ++state->count);
    assert_int_equal(GL(GetError)(), GL_NO_ERROR);
    GL(Enable)(NO_SUCH_ENUM);
}

static void context_bindings_and_pending_error_stay(void **unused) {
    (void)unused;
    counting state = {0};
    open_host(&state.host);
    GL(Enable)(NO_SUCH_ENUM);
    use_weft(expect_working_context, &state);
    close_host(&state.host);
}

static void expect_no_context(void *unused) {
    (void)unused;
    assert_ptr_equal(eglGetCurrentContext(), EGL_NO_CONTEXT);
    assert_int_equal(eglQueryAPI(), EGL_OPENGL_API);
}

static void thread_gets_no_context_and_keeps_its_api(void **unused) {
    (void)unused;
    assert_true(eglBindAPI(EGL_OPENGL_API));
    use_weft(expect_no_context, NULL);
}

/* Comes first, while no display is open. */
static void default_choice_opens_no_display(void **unused) {
    (void)unused;
    weft_device *device = NULL;
    assert_int_equal(weft_device_open(NULL, &device), WEFT_OK);
    weft_device_info info = *weft_device_get_info(device);
    weft_device_release(device);
    /* Mesa lists its CPU driver after the GPUs. */
    if (strcmp(info.backend, "gles") == 0 || (info.type == WEFT_DEVICE_CPU && display_at(1))) {
        skip();
    }
    assert_null(eglQueryString(display_at(0), EGL_VERSION));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_choice_opens_no_display),
        cmocka_unit_test(context_bindings_and_pending_error_stay),
        cmocka_unit_test(thread_gets_no_context_and_keeps_its_api),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
