// Moves arithmetic out of the loops that it does not depend on. It runs after lowering, so it also finds the parts of a
// division or an address that do not change.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::opt {

// The function is reducible and has no calls. Empty if there is nothing to move.
std::optional<ir::Function> hoist_invariants(const ir::Function& function);

}  // namespace terac::opt
