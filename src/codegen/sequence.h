// Turns each block's copies, which happen all at once, into MOVs that have the same effect one after another.
#pragma once

#include "codegen/machine.h"

namespace terac::codegen {

// No two copies of a block write one variable. The MOVs go last in the block, but before its predicate.
void sequence_copies(Function& function);

}  // namespace terac::codegen
