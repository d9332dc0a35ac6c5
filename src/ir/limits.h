// What every front end keeps to, so that any IR can be printed and read back.
#pragma once

#include <cstdint>

namespace terac::ir {

inline constexpr uint32_t max_parameters = 1 << 16;
// Of an alloca, or of an argument that a kernel takes in place.
inline constexpr uint32_t max_slot_bytes = 1 << 30;

}  // namespace terac::ir
