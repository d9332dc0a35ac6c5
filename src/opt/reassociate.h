// Reorders sums, and the like, so that what comes late is added last and what a loop does not change is added first.
// That shortens the critical path, and leaves the invariant parts for `place_values` to hoist.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::opt {

// The function is lowered to words. Empty if no expression gains.
std::optional<ir::Function> reassociate(const ir::Function& function);

}  // namespace terac::opt
