// Follows native source. The mangled name of weft_signature<decltype(weft_describe(&kernel))> has a
// number for each of the kernel's parameters: 0 for a pointer, or else its size.
template <unsigned...> struct weft_sizes {};
template <class weft_type> struct weft_size { static const unsigned weft_value = sizeof(weft_type); };
template <class weft_type> struct weft_size<weft_type *> { static const unsigned weft_value = 0; };
template <class... weft_types>
__device__ weft_sizes<weft_size<weft_types>::weft_value...> weft_describe(void (*)(weft_types...));
template <class> __global__ void weft_signature() {}
