// Reads sources, in whichever language, into IR.
#pragma once

#include <array>
#include <span>

#include "ir/module.h"
#include "support/source.h"

namespace terac::driver {

// Several inputs, of which there is at least one, are linked into one module. It refers to them only by position.
ir::Module read_module(std::span<const Source* const> inputs);
inline ir::Module read_module(const Source& input) { return read_module(std::array{&input}); }

}  // namespace terac::driver
