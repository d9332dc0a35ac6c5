// The meaning of each arithmetic operation, for the folder and the interpreter alike.
#pragma once

#include "ir/op.h"
#include "ir/type.h"

namespace terac::ir {

// Operands and the result are zero above their widths. `operand` is the type of the first operand. Any NaN that
// arithmetic makes is the positive quiet one, and an unspecified result is the same on every host.
uint64_t evaluate(Op op, Type result, Type operand, uint64_t a, uint64_t b = 0, uint64_t c = 0);

// Whether each bit of the result is a bit of an operand, from a fixed place, or 0. `evaluate` then moves a mask too.
constexpr bool only_moves_bits(Op op) {
    switch (op) {
    case Op::bswap:
    case Op::bitreverse:
    case Op::zext:
    case Op::sext:
    case Op::trunc:
    case Op::bitcast:
    case Op::pack:
    case Op::low:
    case Op::high: return true;
    default: return false;
    }
}

// What an atomic leaves in memory that held `old`.
uint32_t evaluate_atomic(Op op, uint32_t old, uint32_t a, uint32_t b);

}  // namespace terac::ir
