// Which bits of a result can be 1. The mask is also an upper bound, and its low zeros are an alignment.
#pragma once

#include "ir/function.h"

namespace terac::ir {

uint64_t possible_ones(const Function& function, const Operation& operation);

// For an operation without operands, in a function of this signature.
uint64_t possible_ones(const Signature& signature, Op source);

inline bool is_non_negative(const Function& function, Value value) {
    return (function.ones(value) & function.type(value).sign_bit()) == 0;
}

}  // namespace terac::ir
