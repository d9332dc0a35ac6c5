// IEEE 754 arithmetic in integers, without branches. A Word holds an f32 and a Long an f64.
//
// Results round to nearest even, and denormals count as zero, as in the hardware's own arithmetic.
#pragma once

#include "isa/chip.h"
#include "lower/arithmetic/wide.h"
#include "support/bits.h"

namespace terac::lower::arithmetic {

template <class T>
struct Format {
    static constexpr unsigned exponent_bits = T::width == 32 ? 8 : 11;
    static constexpr unsigned fraction_bits = T::width - 1 - exponent_bits;
    static constexpr uint32_t top_exponent = low_mask(exponent_bits), bias = top_exponent / 2;
    // These describe the top word.
    static constexpr unsigned exponent_shift = 31 - exponent_bits;
    static constexpr uint32_t least_normal = 1U << exponent_shift;
    static constexpr uint32_t one = bias << exponent_shift, infinity = top_exponent << exponent_shift;
    static constexpr uint32_t nan = infinity | least_normal / 2;

    // The significand where it lies, with its leading one.
    static T significand(const T& bits) { return (bits & low_mask(fraction_bits)) | uint64_t{1} << fraction_bits; }
};

// significand / 2^(width - 1) * 2^exponent, unless one of the conditions holds, of which the first counts. The lowest
// bit of an inexact significand is set, and stands for all that was lost.
template <class T>
struct Number {
    Word sign;  // in its top bit, with the others clear
    Word exponent;
    T significand;
    Bool is_nan{false}, is_infinite{false}, is_zero{false};

    template <class To>
    Number<To> with(const To& other) const {
        return {sign, exponent, other, is_nan, is_infinite, is_zero};
    }
};

template <class T>
Number<T> unpack(const T& bits);
// Of a significand whose top bit is set.
template <class T>
T round(const Number<T>& number);
// Of any significand.
template <class T>
T normalize_and_round(const Number<T>& number);
// The last step of `round`, for a significand that has its final length and place, and is one short if `rounds_up`.
template <class T>
T assemble(const Number<T>& number, const Bool& rounds_up);

// The high half, with the low one as its lowest bit.
template <class Half>
Half narrow(const Wide<Half>& significand) {
    return significand.high | resize<Half>(one_if(significand.low != 0));
}

Long soft_add(const Long& a, const Long& b);
Long soft_multiply(const Long& a, const Long& b);
template <class T>
T soft_fma(const T& a, const T& b, const T& c);
// Exact. It makes a loop.
template <class T>
T soft_remainder(const T& a, const T& b, Equations& equations, const isa::Chip& chip);
// Op::floor, ceil, ftrunc or rint.
Long round_to_integer(Op op, const Long& a);
// Op::feq, fne, flt or fle.
Bool soft_compare(Op op, const Long& a, const Long& b);

// These two take and give significands, with 1 as 2^52, and round correctly. a / b must be in [1, 2).
Long significand_quotient(const Long& a, const Long& b);
// For an `a` in [1, 4).
Long significand_root(const Long& a);

}  // namespace terac::lower::arithmetic
