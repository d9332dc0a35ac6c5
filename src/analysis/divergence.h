// Finds the blocks that some lanes of a wavefront may run while others do not. It follows the masks of the
// structured code, as gradients must; uniformity.h judges values by the paths of single lanes.
#pragma once

#include "ir/function.h"
#include "support/bit_set.h"

namespace terac::analysis {

// By block. The function is a reducible shader.
BitSet divergent_blocks(const ir::Function& function);

}  // namespace terac::analysis
