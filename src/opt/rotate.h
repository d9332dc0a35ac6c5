// Moves the test of a `while` loop to its end, where it shares groups with the body and where the loop passes want it.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::opt {

// The function is reducible and has no calls. Empty unless an innermost loop is left from a small header alone.
std::optional<ir::Function> rotate_loops(const ir::Function& function);

}  // namespace terac::opt
