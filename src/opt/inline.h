// Inlines every call of a kernel: the hardware's stack holds masks, not values, so compiled code makes no calls.
#pragma once

#include "ir/module.h"

namespace terac::opt {

inline constexpr size_t max_inlined_size = 4'000'000;  // in instructions and their operands

// The result is irreducible if any part of it was. Throws for recursion, for an undefined function and past the limit.
ir::Function inline_calls(const ir::Module& module, ir::FunctionId kernel);

}  // namespace terac::opt
