// Finds the blocks that some lanes of a wavefront may run while others do not.
#pragma once

#include "ir/function.h"
#include "support/bit_set.h"

namespace terac::analysis {

// By block. The function is a reducible shader.
BitSet divergent_blocks(const ir::Function& function);

}  // namespace terac::analysis
