// Hashing for open-addressed tables. No output may depend on it.
#pragma once

#include <cstdint>

namespace terac {

// Every bit of `hash` and `value` reaches the low bits of the result.
constexpr uint64_t hash_mix(uint64_t hash, uint64_t value) {
    const uint64_t product = (hash ^ value ^ value >> 29) * 0x9E3779B97F4A7C15;
    return product ^ product >> 32;
}

}  // namespace terac
