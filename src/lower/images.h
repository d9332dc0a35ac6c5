// Turns accesses to a kernel's images into texture instructions and typed stores.
#pragma once

#include <optional>

#include "ir/function.h"

namespace terac::lower {

// Empty if the kernel has no such access. Calls must have been inlined.
std::optional<ir::Function> lower_images(const ir::Function& kernel);

}  // namespace terac::lower
