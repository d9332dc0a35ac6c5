// Weaves the blocks' clauses into the structured control flow, with the waits and the errata's workarounds.
#pragma once

#include "codegen/packed.h"

namespace terac::codegen {

isa::Program emit(Packed packed, const Function& function, const isa::Chip& chip);

}  // namespace terac::codegen
