// What NVIDIA's OpenCL needs besides opencl.inc and the PTX files.

//: wf_address_global
#define wf_address_global(p) "l"((u64)(p))

//: wf_address_local
#define wf_address_local(p) "r"((u32)(u64)(p))

// As in cuda.inc, but always, since OpenCL does not tell how many registers a kernel took.
//: wf_forget
#define wf_forget(x) asm volatile("" : "+r"(x))
