// The parts of namespace std that C++ itself needs, which NVRTC also gives with no #include.
#pragma once

namespace std {

using ::ptrdiff_t, ::size_t;
using nullptr_t = decltype(nullptr);

template <class T> constexpr __remove_reference_t(T) &&move(T &&x) noexcept {
    return static_cast<__remove_reference_t(T) &&>(x);
}
template <class T> constexpr T &&forward(__remove_reference_t(T) &x) noexcept {
    return static_cast<T &&>(x);
}

template <class T> class initializer_list {
    const T *first = nullptr;
    size_t count = 0;

  public:
    constexpr const T *begin() const noexcept { return first; }
    constexpr const T *end() const noexcept { return first + count; }
    constexpr size_t size() const noexcept { return count; }
};

} // namespace std

namespace __weft {
template <class T> struct identity { using type = T; };
template <bool> struct condition {};
template <> struct condition<true> { using type = int; };
// As the type of a template's parameter, this takes the template out unless the condition holds.
template <bool holds> using only_if = typename condition<holds>::type;
} // namespace __weft
