// Replaces a loop that runs a small, constant number of times by that many copies of its body.
#pragma once

#include <optional>

#include "ir/function.h"
#include "support/remarks.h"

namespace terac::opt {

// The function is reducible and has no calls. Private arrays whose indexes become constants are promoted to values.
// Empty if there is no such loop.
std::optional<ir::Function> unroll_loops(const ir::Function& function, Remarks& remarks);

}  // namespace terac::opt
