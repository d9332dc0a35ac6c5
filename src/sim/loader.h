// Readies one kernel or shader of an object for the simulator, from the bytes alone.
#pragma once

#include "mc/object.h"
#include "sim/simulator.h"

namespace terac::sim {

// Decodes no other function. One that declares neither services nor outputs is taken as llc's: it is lenient, and
// gets its relocations applied.
Executable load_kernel(const mc::Object& object, const mc::Function& function);

}  // namespace terac::sim
