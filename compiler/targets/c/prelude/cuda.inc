// What CUDA needs besides cxx.inc and the PTX files.

// Where the backend has asked for fewer registers, this keeps the compiler from holding on to all
// that it has worked out from `x`, such as addresses and what was loaded from them.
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

// Waits until the launch before has finished, and lets the next one start. That one waited in its
// turn, so all earlier work is done. Compilers move read-only loads above the bare instruction, but
// not above a loop whose end they cannot foresee.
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
