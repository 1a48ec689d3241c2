// What CUDA needs besides cxx.inc and the PTX files.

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
