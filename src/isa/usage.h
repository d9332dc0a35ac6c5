// What a finished program uses of the machine.
#pragma once

#include "isa/module.h"

namespace terac::isa {

// One more than the highest ordinary GPR that is named, and at least one, or the two that a kernel's launch fills. An
// array that is reached through AR may need more.
unsigned used_gprs(const Program& program, Stage stage = Stage::kernel);

// STACK_SIZE for structured control flow, with a reserve that satisfies both Mesa and llc.
unsigned used_stack_size(const Program& program, const Chip& chip);

Services used_services(const Program& program, Stage stage = Stage::kernel);

// Per lane, as the ARRAY_SIZE of the scratch instructions gives it.
unsigned used_scratch_bytes(const Program& program);

}  // namespace terac::isa
