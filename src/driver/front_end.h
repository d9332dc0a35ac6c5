// Reads a source, in whichever language, into IR.
#pragma once

#include "ir/module.h"
#include "support/source.h"

namespace terac::driver {

ir::Module read_module(const Source& input);

}  // namespace terac::driver
