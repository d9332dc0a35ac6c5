// Removes copies by giving both sides one variable: those that pass block parameters, and those that bring an export's
// operands into their channels. What is left becomes ordinary MOVs, which mostly pack for free.
#pragma once

#include "codegen/machine.h"

namespace terac::codegen {

void coalesce(Function& function);

}  // namespace terac::codegen
