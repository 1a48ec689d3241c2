/* A user's program as Microsoft's compiler sees it. It has no C runtime, whose headers are not
 * free, and no manifest, so its own code page is not UTF-8. */
#include <weft/weft.h>

__declspec(dllimport, noreturn) void ExitProcess(unsigned status);

void start(void) {
    static const weft_kernel_options options = {.source.path = "核\\ядро.comp"};
    static uint32_t value = 14;
    static const weft_buffer_options filled = {.data = &value};
    weft_device *device;
    weft_kernel *kernel;
    weft_buffer *buffer;
    if (weft_device_open(NULL, &device) || weft_kernel_create(device, &options, &kernel) ||
        weft_buffer_create(weft_device_queue(device), sizeof value, &filled, &buffer)) {
        ExitProcess(1);
    }
    weft_queue *queue = weft_device_queue(device);
    weft_binding binding = weft_bind(0, weft_whole(buffer));
    weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    bool failed = weft_dispatch(queue, kernel, weft_grid1(1), &arguments) ||
                  weft_read(queue, weft_whole(buffer), &value);
    ExitProcess(failed ? 2 : value);
}
