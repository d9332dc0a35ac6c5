// IEEE 754 half precision, which C++20 lacks.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace terac {

inline float half_to_float(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 0x3FF;
    float magnitude = fraction != 0 ? std::numeric_limits<float>::quiet_NaN() : std::numeric_limits<float>::infinity();
    if (exponent == 0) magnitude = std::ldexp(static_cast<float>(fraction), -24);
    if (exponent > 0 && exponent < 31) magnitude = std::ldexp(static_cast<float>(fraction | 0x400), exponent - 25);
    return std::copysign(magnitude, (half & 0x8000) != 0 ? -1.0F : 1.0F);
}

// Rounds to nearest even.
inline uint16_t half_from_double(double value) {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    const double magnitude = std::abs(value);
    if (std::isnan(value)) return static_cast<uint16_t>(sign | 0x7E00);
    if (magnitude >= 65520) return static_cast<uint16_t>(sign | 0x7C00);
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    // The leading bit of the significand, and any carry out of it, add into the exponent field.
    const int significand = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    return static_cast<uint16_t>(sign | (((exponent + 14) << 10) + significand));
}

}  // namespace terac
