// Global code motion for a wide machine: chooses the block of each piece of arithmetic.
//
// A block takes as long as its longest chain, so work is free wherever it fits beside one. Each value is first put off
// until it is needed, and moved out of the loops that it does not depend on. Then each block in turn takes in what
// later blocks will need, as far as its spare slots reach. Chains that lay between different branches thus run side by
// side.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::opt {

// The function is lowered to words, and a group has `slots` slots. Empty if nothing moves.
std::optional<ir::Function> place_values(const ir::Function& function, unsigned slots);

}  // namespace terac::opt
