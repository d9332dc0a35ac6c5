// Reads LLVM IR, as clang writes it for r600, into terac's IR.
#pragma once

#include "ir/module.h"
#include "support/source.h"

namespace terac::llvm {

// Whether it opens as LLVM's text does.
bool is_text(const Source& source);

// The kernels, in the order of the text, and the functions and variables that they reach. The rest is not looked at.
ir::Module read_text(const Source& source);

}  // namespace terac::llvm
