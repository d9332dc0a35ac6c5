// Brings the live values of every block down to a limit, by computing them again where that takes one instruction, and
// by keeping them in scratch where it does not.
#pragma once

#include "codegen/liveness.h"

namespace terac::codegen {

// An instruction's sources and results always fit in this many. Even in one channel they fit in as many GPRs, which
// private arrays always leave free.
constexpr int min_spill_limit = 8;

// Liveness is out of date afterwards.
void spill(Function& function, const Liveness& liveness, int limit);

}  // namespace terac::codegen
