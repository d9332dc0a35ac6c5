// Integer arithmetic of any width, in a Word or a Long.
//
// The bits above an integer's width hold anything, and are cleaned only for an operation that would see them. A chain
// of additions thus needs no masks, and the builder drops those that known bits make needless.
#pragma once

#include "isa/chip.h"
#include "lower/arithmetic/wide.h"

namespace terac::lower::arithmetic {

// An operand in its three forms, of which only those that are used are emitted.
template <class T>
struct Integer {
    T raw, zero_extended, sign_extended;
    unsigned unsigned_width = 0, signed_width = 0;  // how many bits its value is known to fit in
};

// An operation of Shape::int1, int2 or int3. Its result is sign-extended if `extends_sign` says so.
template <class T>
T compute(Op op, unsigned width, const Integer<T>& a, const Integer<T>& b, const Integer<T>& c, const isa::Chip& chip);

constexpr bool extends_sign(Op op) { return op == Op::sext || op == Op::ashr || op == Op::smin || op == Op::smax; }

template <class T>
Bool compare(Op op, const Integer<T>& a, const Integer<T>& b);

}  // namespace terac::lower::arithmetic
