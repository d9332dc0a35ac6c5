// Arithmetic on f64, with the 64-bit instructions where the chip has them, and in integers elsewhere.
#pragma once

#include "lower/arithmetic/wide.h"

namespace terac::lower::arithmetic {

struct Double {
    Long bits;
    bool is_native = false;  // an operation uses the 64-bit instructions if an operand says so

    Double(const Long& words, bool native) : bits(words), is_native(native) {}
    Double(double number) : bits(std::bit_cast<uint64_t>(number)) {}
    // The result of a 64-bit instruction.
    explicit Double(const Term& result) : bits(word(Op::low, result), word(Op::high, result)), is_native(true) {}

    // As an operand of one. The builder cancels it against the constructor above.
    Term packed() const { return apply(Op::pack, ir::f64, bits.low.term, bits.high.term); }
    Double with(const Long& words) const { return {words, is_native}; }
};

Double operator-(const Double& a);
Double operator+(const Double& a, const Double& b);
Double operator-(const Double& a, const Double& b);
Double operator*(const Double& a, const Double& b);
Double operator/(const Double& a, const Double& b);
Double fma(const Double& a, const Double& b, const Double& c);
Double fabs(const Double& a);
Double sqrt(const Double& a);
// Op::fmin or fmax.
Double extreme(Op op, const Double& a, const Double& b);

// Op::feq, fne, flt or fle.
Bool compare(Op op, const Double& a, const Double& b);
inline Bool operator<(const Double& a, const Double& b) { return compare(Op::flt, a, b); }
inline Double select(const Bool& condition, const Double& a, const Double& b) {
    return {select(condition, a.bits, b.bits), a.is_native || b.is_native};
}

Double widen(const Float& a, bool native);
Float to_float(const Double& a);

}  // namespace terac::lower::arithmetic
