// Arithmetic on bit patterns of any width up to 64.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace terac {

// Of a word, be it an integer or a float.
inline constexpr uint32_t sign_bit = 0x80000000;

constexpr uint64_t low_mask(unsigned bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }

// The low `bits` of `value`, at least one, as a signed number.
constexpr int64_t sign_extend(uint64_t value, unsigned bits) {
    return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

// Right for any value that a file may claim, as nothing is added before dividing.
template <std::unsigned_integral T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
    return value / divisor + (value % divisor != 0);
}

template <std::unsigned_integral T>
constexpr T align_up(T value, std::type_identity_t<T> alignment) {
    return divide_up(value, alignment) * alignment;
}

}  // namespace terac
