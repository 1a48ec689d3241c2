// A failed assertion ends its thread. Printing would make every dispatch of the kernel block, so
// only a kernel that reports its bounds says why. Like C's own, this header may be included again.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#elif __WEFT_CHECK__
#define assert(...)                                                                                \
    ((__VA_ARGS__) ? (void)0                                                                       \
                   : (printf("%s:%d: assertion '%s' failed\n", __FILE__, __LINE__, #__VA_ARGS__),  \
                      __builtin_trap()))
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __builtin_trap())
#endif
