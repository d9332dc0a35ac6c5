// Inlines every call of a kernel: the hardware's stack holds masks, not values, so compiled code makes no calls.
#pragma once

#include "ir/module.h"

namespace terac::opt {

inline constexpr size_t max_inlined_size = 4'000'000;  // in instructions and their operands

inline constexpr size_t max_module_size = 4 * max_inlined_size;  // of all its kernels together

// Refuses a module whose kernels would take too long together, before any is compiled.
void check_inlined_size(const ir::Module& module);

// The result is irreducible if any part of it was. Throws for recursion, for an undefined function and past the limit.
ir::Function inline_calls(const ir::Module& module, ir::FunctionId kernel);

}  // namespace terac::opt
