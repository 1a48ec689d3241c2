/* The Python package's calls on matrices of size[0] by size[0], beside those of its peers. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"
#include "bench/script.h"

static const wf_implementation weft = {"weft", WF_SCRIPTED("python.py")};
static const wf_implementation triton = {"triton", "cuda", .vendor = true,
                                         WF_SCRIPTED("triton_launch.py")};

static void prepare(wf_trial *trial) {
    trial->work.calls = 1;
}

#define CALL(name, baseline)                                                                       \
    {                                                                                              \
        "python/" name, {32}, {32}, prepare, .implementations = { &weft, (baseline) }              \
    }

const wf_benchmark wf_python_benchmarks[] = {
    CALL("dispatch", &wf_cupy),      CALL("empty", &wf_pytorch),
    CALL("upload", &wf_pytorch),     CALL("download", &wf_pytorch),
    CALL("map", &wf_pytorch),        CALL("reduce", &wf_pytorch),
    CALL("scan", &wf_pytorch),       CALL("sort", &wf_pytorch),
    CALL("compact", &wf_pytorch),    CALL("histogram", &wf_pytorch),
    CALL("softmax", &wf_pytorch),    CALL("layer-norm", &wf_pytorch),
    CALL("transpose", &wf_pytorch),  CALL("matmul", &wf_pytorch),
    CALL("torch-dispatch", &triton), {0},
};
