// The SLP vectorizer: makes one wide access of adjacent loads or stores in a block, and lays the arithmetic around them
// side by side. Arithmetic stays scalar, as each slot of a group has an opcode of its own.
#pragma once

#include <optional>

#include "ir/module.h"
#include "isa/chip.h"
#include "support/remarks.h"

namespace terac::vectorize {

struct SlpTarget {
    const isa::Chip& chip;
    uint32_t max_gprs;
    const ir::Module& module;
};

// The kernel has no calls, and its memory has not been lowered. The result is empty if there is nothing to bundle.
std::optional<ir::Function> bundle_lanes(const ir::Function& kernel, const SlpTarget& target, Remarks& remarks);

}  // namespace terac::vectorize
