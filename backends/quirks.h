/* Which driver has which of the faults in <weft/quirks.h>. */
#ifndef WEFT_BACKENDS_QUIRKS_H
#define WEFT_BACKENDS_QUIRKS_H

#include <weft/backend.h>

/* Drivers are known by their shader compiler, whichever API leads to it. So WebGPU over lavapipe
 * has lavapipe's quirks, and so has an outside backend. A device may match several. */
typedef enum wf_driver_family {
    WF_DRIVER_NVIDIA,    /* NVIDIA's own drivers, and not NVK */
    WF_DRIVER_MESA,      /* all of Mesa's drivers, which share one optimiser */
    WF_DRIVER_LLVMPIPE,  /* Mesa on a CPU: llvmpipe and lavapipe */
    WF_DRIVER_INTEL_CPU, /* Intel's OpenCL runtime for CPUs */
    WF_DRIVER_AMD,       /* any driver of AMD's GPUs; all that take C compile it with LLVM */
    WF_DRIVER_CDNA2,     /* any driver of AMD's MI200 series, gfx90a */
    WF_DRIVER_POCL,
    WF_DRIVER_SWIFTSHADER,
} wf_driver_family;

/* The form in which a driver's compiler receives kernels. */
enum { WF_INPUT_SPIRV = 1 << 0, WF_INPUT_ESSL = 1 << 1, WF_INPUT_C = 1 << 2, WF_INPUT_ANY = 7 };

#define WF_MESA_VERSION(major, minor) ((major)*100U + (minor))

typedef struct wf_quirk_entry {
    wf_quirk quirk;
    wf_driver_family driver;
    unsigned inputs;  /* WF_INPUT_ bits */
    const char *test; /* the conformance case that fails without the workaround */
    /* The first version of Mesa that the test is known to pass on, or 0. All earlier versions, and
     * a version that cannot be read, count as faulty. */
    unsigned fixed_in;
} wf_quirk_entry;

/* Ends with an entry of zeros. */
extern const wf_quirk_entry wf_quirk_table[];

/* The quirks that matter when a device runs code for `target`, or for null any code. The variable
 * WEFT_IGNORE_QUIRKS=1 makes this 0, to find out whether a driver still needs its workarounds. */
wf_quirks wf_device_quirks(const weft_device_info *info, const wf_target *target);
/* For code that is compiled with no device: the quirks of the driver that the target implies. */
wf_quirks wf_offline_quirks(const wf_target *target);

#endif
