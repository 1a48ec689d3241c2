/* What is particular to the CUDA backend. */
#ifndef WEFT_BACKENDS_CUDA_CUDA_H
#define WEFT_BACKENDS_CUDA_CUDA_H

#include "backends/cuda/api.h"
#include "backends/cuhip/cuhip.h"
#include "backends/transfer.h"

/* load.c */
extern wf_cuda_api wf_cuda;
weft_status wf_cuda_load_driver(void);
weft_status wf_cuda_load_compiler(void);
/* The number in an architecture such as "sm_90", or 0 for any other text. */
uint32_t wf_cuda_sm(const char *architecture);
/* Makes cubins if an NVRTC knows the chip and `as_ptx` is false, and otherwise PTX. */
weft_status wf_cuda_toolchain_for(const char *architecture, bool as_ptx, wf_toolchain *toolchain);
weft_status wf_cuda_toolchain(const char *architecture, wf_toolchain *toolchain);

/* chip.c */
weft_status wf_cuda_identify(int device, weft_device_info *info);
weft_features wf_cuda_chip_features(uint32_t sm, bool has_wgmma);
/* The toolchain for a device that has, or acts as if it had, that architecture. */
weft_status wf_cuda_device_toolchain(int device, const char *architecture, wf_toolchain *toolchain);

/* tensor_map.c */
void wf_cuda_encode_tensor_map(const wf_tensor_map_source *source, const wf_dispatch *dispatch,
                               void *descriptor);

/* texture.c */
weft_status wf_cuda_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                   wf_texture **created);
void wf_cuda_texture_destroy(wf_device *handle, wf_texture *destroyed);
/* Starts a WF_LOAD_TEXTURE at once. */
weft_status wf_cuda_texture_load(const wf_cuhip_queue *queue, const wf_command *command);

/* chain.c: a graph whose nodes run one after another. The caller has entered the device, and the
 * results are the driver's. */
typedef struct wf_cuda_chain {
    void *graph;
    void *exec;
    void *last;
    bool last_is_kernel;
} wf_cuda_chain;

uint64_t wf_cuda_groups(const wf_packed_launch *launch);
/* Whether a launch should use programmatic dependent launch (see <weft/backend_hopper.h>). */
bool wf_cuda_may_start_early(const wf_packed_launch *launch, uint64_t previous_groups);
#define WF_CUDA_NO_PREVIOUS UINT64_MAX
int wf_cuda_chain_begin(wf_cuda_chain *chain);
/* These leave the new node in `last`. */
int wf_cuda_chain_launch(wf_cuda_chain *chain, wf_packed_launch *launch, bool may_start_early);
int wf_cuda_chain_transfer(wf_cuda_chain *chain, const wf_cuhip_device *device,
                           const wf_command *command);
int wf_cuda_chain_end(wf_cuda_chain *chain);
/* Changes a node for the graph's later launches. If the node starts early, so must `launch`. */
int wf_cuda_chain_update(const wf_cuda_chain *chain, void *node, wf_packed_launch *launch);
void wf_cuda_chain_destroy(const wf_cuda_chain *chain);

/* batch.c: the graphs that one queue keeps for runs of dispatches. */
#define WF_CUDA_BATCH_SIZE 64

typedef struct wf_cuda_batches wf_cuda_batches;

/* Null when out of memory. */
wf_cuda_batches *wf_cuda_batches_create(void);
/* The caller has entered the device. Launches up to WF_CUDA_BATCH_SIZE in order. Unless `at_once`,
 * a full batch may reach the stream after the call. */
int wf_cuda_batches_launch(wf_cuda_batches *batches, const wf_cuhip_queue *queue,
                           wf_packed_launch *launches, uint32_t count, bool at_once);
void wf_cuda_batches_destroy(wf_cuda_batches *batches);

/* transfer.c: one queue's kernel for small copies and fills. */
typedef struct wf_cuda_transfers {
    wf_transfer_kernel kernel;
    uint64_t ended_batches; /* How many were ended by commands that the kernel could have run. */
} wf_cuda_transfers;

void wf_cuda_transfers_init(wf_cuda_transfers *transfers, wf_cuhip_device *device);
/* Gives a launch that does the copy or fill, or false if the driver must do it. */
bool wf_cuda_transfer_pack(wf_cuda_transfers *transfers, const wf_command *command,
                           wf_packed_launch *launch);

/* queue.c */
weft_status wf_cuda_queue_create(wf_device *device, wf_queue **handle);
void wf_cuda_queue_destroy(wf_queue *handle);
weft_status wf_cuda_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_cuda_submit(wf_queue *handle);
/* Submits, and returns once all is on the stream. */
weft_status wf_cuda_flush(wf_queue *handle);
weft_status wf_cuda_signal(wf_queue *handle, bool timed, wf_fence **fence);
weft_status wf_cuda_await(wf_queue *handle, wf_fence *fence);

/* graph.c */
weft_status wf_cuda_graph_create(wf_device *handle, const wf_command *commands, size_t count,
                                 wf_graph **result);
weft_status wf_cuda_graph_update(wf_device *handle, wf_graph *graph, size_t index,
                                 const wf_dispatch *dispatch);
weft_status wf_cuda_graph_launch(wf_queue *handle, wf_graph *graph);
void wf_cuda_graph_destroy(wf_device *handle, wf_graph *graph);

#endif
