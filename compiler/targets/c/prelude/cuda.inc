// What CUDA needs besides cxx.inc and the PTX files.

// An optimisation barrier on `x`. Afterwards the compiler must compute addresses from `x` again
// instead of keeping them in registers. It is used only where the backend has asked for fewer
// registers.
//: wf_forget
#ifdef WF_MIN_GROUPS
#define wf_forget(x) asm volatile("" : "+r"(x))
#else
#define wf_forget(x)
#endif

//: wf_address_global
#define wf_address_global(p) "l"(p)

//: wf_address_local
#define wf_address_local(p) "r"((u32)__cvta_generic_to_shared(p))

// Programmatic dependent launch: waits until the previous kernel has finished, and lets the next one
// start. The previous kernel waited likewise, so all earlier work is done. The wait is in a loop on
// the clock because compilers move read-only loads above the bare instruction, but not above a loop
// whose trip count they do not know.
//: wf_await_predecessor
WF_FN void wf_await_predecessor(u32 max_early, u32 max_yielding) {
    const u32 groups = gridDim.x * gridDim.y * gridDim.z;
    if (groups <= max_early) {
        u32 clock;
        do {
            asm volatile("griddepcontrol.wait; mov.u32 %0, %%clock;" : "=r"(clock) :: "memory");
        } while (clock == 0);
        if (groups <= max_yielding) {
            asm volatile("griddepcontrol.launch_dependents;");
        }
    }
}
