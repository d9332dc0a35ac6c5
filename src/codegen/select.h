// Instruction selection. Every instruction that it makes is legal alone in a fresh clause, so the packer can always go
// on. Block parameters become copies at the end of a block, or in a block of their own on the edge of a branch.
#pragma once

#include "codegen/machine.h"
#include "ir/function.h"

namespace terac::codegen {

// The kernel has had its memory and its arithmetic lowered.
Function select(const ir::Function& kernel, const isa::Chip& chip);

}  // namespace terac::codegen
