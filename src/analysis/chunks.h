// How wide the hardware's accesses are. Lowering splits an access into such chunks, and the vectorizers count them.
#pragma once

#include <algorithm>

#include "ir/op.h"
#include "ir/type.h"

namespace terac::analysis {

inline constexpr uint32_t max_chunk_bytes = 16;

// The bytes that one chunk can take out of `left`.
constexpr uint32_t chunk_bytes(ir::Space space, bool is_store, ir::Flags flags, uint32_t alignment, uint32_t left) {
    if (alignment < 4 || left < 4) return std::min({alignment, left, 2U});
    if (space == ir::Space::private_ || has(flags, ir::Flags::cached)) return 4;
    const uint32_t words = std::min(left, space == ir::Space::local ? 8 : max_chunk_bytes) / 4;
    return is_store && words == 3 ? 8 : 4 * words;
}

}  // namespace terac::analysis
