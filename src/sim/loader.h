// Readies one kernel of an object for the simulator, from the bytes alone.
#pragma once

#include "mc/object.h"
#include "sim/simulator.h"

namespace terac::sim {

// Decodes no other function. One whose config record does not declare its services is taken as llc's: it is lenient,
// and gets its relocations applied.
Executable load_kernel(const mc::Object& object, const mc::Function& function);

}  // namespace terac::sim
