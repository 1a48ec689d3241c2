// Whether Weft's declaration of an entry point is called in the same way as the vendor's.
// This is C++ because C cannot take a function's type apart.
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <type_traits>

// Handles and addresses are `void *` to Weft. Other pointers must agree on the size of their
// target.
template <class Ours, class Theirs> constexpr bool same_parameter() {
    if constexpr (std::is_pointer_v<Ours> && !std::is_void_v<std::remove_pointer_t<Ours>>) {
        return std::is_pointer_v<Theirs> &&
               same_parameter<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
    } else {
        return sizeof(Ours) == sizeof(Theirs) && std::is_class_v<Ours> == std::is_class_v<Theirs> &&
               std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
    }
}

template <class Ours, class Theirs> constexpr bool same_call = false;

template <class R, class... Ours, class S, class... Theirs>
constexpr bool same_call<R (*)(Ours...), S (*)(Theirs...)> = [] {
    if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
        return same_parameter<R, S>() && (same_parameter<Ours, Theirs>() && ...);
    } else {
        return false;
    }
}();

static_assert(!same_call<int (*)(int), int (*)(long)>);
static_assert(!same_call<int (*)(int *), int (*)(long *)>);
static_assert(!same_call<int (*)(int), int (*)(int, int)>);

// Headers turn a name into that of its latest version, which Weft must then ask for too.
static int missing(void *library, const char *asked, const char *declared) {
    bool found = library && dlsym(library, asked);
    if (found && std::strcmp(asked, declared) == 0) {
        return 0;
    }
    std::printf(found ? "%s is declared as %s\n" : "%s (%s) is not exported\n", asked, declared);
    return 1;
}

#define TEXT(name) #name
#define CHECK(asked, name, ...)                                                                    \
    static_assert(same_call<int (*)(__VA_ARGS__), decltype(&name)>, asked);                        \
    failures += missing(library, asked, TEXT(name));
#define CHECK_OWN(member, name, optional, ...) CHECK(#name, name, __VA_ARGS__)
#define CHECK_CONSTANT(name, value, theirs) static_assert((value) == (theirs), #name);
