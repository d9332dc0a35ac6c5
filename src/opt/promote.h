// Turns allocas into plain values, wherever every access has a constant offset and the address goes nowhere else.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::opt {

// Volatile accesses go too, as nothing else can see such an alloca.
//
// The function is reducible and has no calls. What was never written reads as 0. Empty if there is nothing to promote.
std::optional<ir::Function> promote_allocas(const ir::Function& function);

}  // namespace terac::opt
