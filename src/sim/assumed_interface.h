// The interface of a shader that does not declare all of it, as llc's and many listings do not.
#pragma once

#include "isa/module.h"

namespace terac::sim {

// Adds a nameless sampler for each that the program uses and does not declare. A shader that declares neither inputs
// nor outputs gets the usual ones: attribute n in R(n + 1), PARAM n as varying n, and varying n in Rn or as parameter
// n.
void assume_interface(isa::Kernel& shader, const isa::Chip& chip);

}  // namespace terac::sim
