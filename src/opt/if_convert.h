// Turns branches over cheap arithmetic into selects, and joins the branches of a short-circuit condition into one.
//
// A wavefront whose lanes disagree runs both arms anyway, and a branch ends the groups on either side of it. Nothing
// that touches memory is speculated. A branch to `unreachable` is dropped.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::opt {

// The function is reducible and has no calls. Empty if there is nothing to convert.
std::optional<ir::Function> convert_ifs(const ir::Function& function);

}  // namespace terac::opt
