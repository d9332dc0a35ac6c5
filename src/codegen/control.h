// Tidies the structured control flow once it is known which blocks are empty: it drops empty arms, finds the loops that
// can end in a single instruction, and gives each predicate the sense that its step needs.
#pragma once

#include "codegen/machine.h"

namespace terac::codegen {

void tidy_control(Function& function, const isa::Chip& chip);

}  // namespace terac::codegen
