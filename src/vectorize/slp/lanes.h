// Interchangeable opcodes: the ways to read a value as an operation that is not its own.
#pragma once

#include "ir/function.h"

namespace terac::vectorize::slp {

struct Lane {
    enum class Fit : uint8_t {
        exact,      // the opcode is its own
        converted,  // it equals `op operands[0], constant`
        bare,       // it is operands[0] itself, and `constant` is the identity of `op`
    };

    ir::Value value;
    Fit fit = Fit::exact;
    ir::Op op = ir::Op::add;
    std::array<ir::Value, 3> operands;
    uint64_t constant = 0;
    ir::Flags flags = ir::Flags::none;  // those that still hold
};

// `value`, which is arithmetic, as an `op` with the same result: shl x, k and mul x, 2^k; add x, c and sub x, -c; or
// an identity as any other.
std::optional<Lane> as_operation(const ir::Function& function, ir::Value value, ir::Op op);

// Any value as `op value, identity`, if `op` has one.
std::optional<Lane> as_bare_operand(const ir::Function& function, ir::Value value, ir::Op op);

}  // namespace terac::vectorize::slp
