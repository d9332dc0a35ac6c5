// Lowers arithmetic of every type to the operations that the chip has, on 32-bit words.
#pragma once

#include "ir/function.h"
#include "isa/chip.h"

namespace terac::lower {

// Takes a reducible function without calls or pointers, whose accesses have elements of 32 bits, or one of 8 or 16.
// In the result, values and block parameters have 1 or 32 bits, except that:
// - a narrow load is read by a zext or a sext to i32, and a narrow store takes a trunc, or what that folds to;
// - a 64-bit instruction takes another's result, a pack or a constant, and is read by low and high.
// Dead instructions may remain. Only frem adds blocks.
// Empty if the function is in that form already.
std::optional<ir::Function> split_words(const ir::Function& function, const isa::Chip& chip);

}  // namespace terac::lower
