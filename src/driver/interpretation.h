// Runs a launch on IR, without compiling it.
#pragma once

#include "driver/launch.h"
#include "ir/interpreter.h"

namespace terac::driver {

// Returns the dispatch as the kernel left it. Throws if the launch does not fit the kernel, or the kernel faults.
Dispatch interpret(const ir::Module& module, const Launch& launch, uint64_t step_limit = ir::default_step_limit);

}  // namespace terac::driver
