#pragma once

#include <cstdint>

namespace terac::codegen {

// The ends of a block from which the scheduler works.
enum class Direction : uint8_t { top, bottom, both };

}  // namespace terac::codegen
