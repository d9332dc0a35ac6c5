// Finds the values of a pixel shader that lead to a gradient, which the pixels that only fill up a quad need too.
#pragma once

#include "ir/function.h"
#include "support/bit_set.h"

namespace terac::analysis {

// By value. The function is reducible.
BitSet gradient_sources(const ir::Function& function);

}  // namespace terac::analysis
