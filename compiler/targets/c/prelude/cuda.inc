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

//: wf_prefetch
WF_FN void wf_prefetch(const void *first, u32 size) {
    if (size != 0) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" :: "l"(first), "r"(size & ~15u));
    }
}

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

// A sample of one level. In two dimensions `z` is ignored, or is a layer's number.
//: wf_texture_2d
WF_FN void wf_texture_2d(f32 *to, u64 texture, f32 x, f32 y, f32 z, f32 level) {
    asm("tex.level.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], %7;"
        : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3])
        : "l"(texture), "f"(x), "f"(y), "f"(level));
}

//: wf_texture_$K K=3d,cube
WF_FN void wf_texture_$K(f32 *to, u64 texture, f32 x, f32 y, f32 z, f32 level) {
    asm("tex.level.$K.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}], %8;"
        : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3])
        : "l"(texture), "f"(x), "f"(y), "f"(z), "f"(level));
}

//: wf_texture_layers
WF_FN void wf_texture_layers(f32 *to, u64 texture, f32 x, f32 y, f32 z, f32 level) {
    asm("tex.level.a2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%7, %5, %6, %6}], %8;"
        : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3])
        : "l"(texture), "f"(x), "f"(y), "r"((u32)z), "f"(level));
}
