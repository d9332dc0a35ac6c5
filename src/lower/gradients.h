// A gradient compares the operands of the four pixels of a quad, so under a divergent branch it would read registers
// that the other pixels never wrote. This moves such an instruction, with all that leads to it, up to the nearest block
// that whole quads run. It stays where an operand comes from a block parameter or a load on the way.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::lower {

// The shader is reducible. Empty if nothing moves.
std::optional<ir::Function> hoist_gradients(const ir::Function& shader);

}  // namespace terac::lower
