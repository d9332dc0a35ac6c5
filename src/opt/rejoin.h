// Keeps the lanes of a wavefront together at a barrier in a loop that LLVM has split in two.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::opt {

// The function is reducible and has no calls. Empty if it has no such loop.
std::optional<ir::Function> rejoin_barrier_loops(const ir::Function& function);

}  // namespace terac::opt
