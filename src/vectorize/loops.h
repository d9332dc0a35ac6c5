// The loop vectorizer. It runs several iterations of a counted loop side by side, to fill slots and batch fetches.
#pragma once

#include <optional>

#include "ir/function.h"
#include "isa/chip.h"
#include "support/remarks.h"

namespace terac::vectorize {

struct LoopTarget {
    const isa::Chip& chip;
    uint32_t max_gprs;
    unsigned factor = 0;  // to be taken whatever it costs, or the largest below it that is allowed
};

// The kernel is reducible and has no calls. Empty if no loop is worth it.
std::optional<ir::Function> vectorize_loops(const ir::Function& kernel, const LoopTarget& target, Remarks& remarks);

}  // namespace terac::vectorize
