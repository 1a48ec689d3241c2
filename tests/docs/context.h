/* What the fragments of C in the docs take for granted. A fragment may declare any of these anew.
 */
#include <stdio.h>
#include <vulkan/vulkan_core.h>
#include <weft/interop.h>
#include <weft/tensor.h>
#include <weft/tune.h>

extern weft_device *device, *wrapped;
extern weft_queue *queue;
extern weft_kernel *kernel;
extern weft_graph *graph;
extern weft_buffer *buffer, *recorded_input, *next_input, *x_buffer, *y_buffer;
extern weft_array bias, x, y, weights;
extern uint32_t rows, count, step, compute_family;
extern float alpha;
extern void *pixels, *halves;

extern VkInstance instance;
extern VkPhysicalDevice physical;
extern VkDeviceCreateInfo device_info;

extern struct cublas *blas;
int cublasSetStream(struct cublas *handle, void *stream);
int cublasSaxpy(struct cublas *handle, int n, const float *a, const float *x, int x_step, float *y,
                int y_step);
