// Division and the square root work on significands, so that no step can overflow or be flushed. With the 64-bit
// instructions, Newton's steps from an f32 seed reach a neighbour of the true result, and its exact residual decides
// the last bit. The hardware's 64-bit estimates are too thinly documented to use.
#include "lower/arithmetic/doubles.h"

#include <cmath>

#include "lower/arithmetic/soft_float.h"

namespace terac::lower::arithmetic {
namespace {

using F64 = Format<Long>;

Double native(Op op, const Double& a, const Double& b) { return Double(apply(op, ir::f64, a.packed(), b.packed())); }

// Times a power of two, where that neither overflows nor underflows.
Double scaled(const Double& a, int power) { return a.with({a.bits.low, a.bits.high + power * F64::least_normal}); }

// The significand of `a` as a number in [1, 2), or in [2, 4) if it is to be doubled.
Double reduced(const Double& a, const Bool& is_doubled) {
    const Word exponent = select(is_doubled, F64::one + F64::least_normal, Word(F64::one));
    return a.with({a.bits.low, blend(F64::least_normal - 1, a.bits.high, exponent)});
}

// The same as an integer.
Long significand(const Double& a, const Bool& is_doubled) { return F64::significand(a.bits) << one_if(is_doubled); }

// The significand of a number in [1, 2], or of its neighbour.
Long nudged(const Double& a, const Bool& is_low, const Bool& is_high) {
    const Word down = mask_if(is_high);
    return Long{a.bits.low, a.bits.high - (F64::one - F64::least_normal)} + Long{down - mask_if(is_low), down};
}

Long native_quotient(const Double& a, const Double& b) {
    const Double seed = widen(recip(to_float(b)), true);
    const Double inverse = fma(fma(-b, seed, 1), seed, seed), rough = a * inverse;
    const Double quotient = fma(fma(-b, rough, a), inverse, rough);
    const Double residual = fma(-b, quotient, a), at_half_ulp = scaled(b, -53);
    return nudged(quotient, at_half_ulp < residual, residual < -at_half_ulp);
}

Long native_root(const Double& a) {
    const Double seed = widen(rsqrt(to_float(a)), true), rough = a * seed, half_seed = scaled(seed, -1);
    const Double error = fma(-half_seed, rough, 0.5);
    const Double better = fma(rough, error, rough), slope = fma(half_seed, error, half_seed);
    const Double root = fma(fma(-better, better, a), slope, better);
    const Double residual = fma(-root, root, a), at_half_ulp = scaled(root, -52);
    return nudged(root, at_half_ulp < residual, compare(Op::fle, residual, -at_half_ulp));
}

}  // namespace

Double operator-(const Double& a) {
    if (a.is_native) return Double(apply(Op::fneg, ir::f64, a.packed()));
    return a.with({a.bits.low, a.bits.high ^ sign_bit});
}

Double fabs(const Double& a) {
    if (a.is_native) return Double(apply(Op::fabs, ir::f64, a.packed()));
    return a.with({a.bits.low, a.bits.high & ~sign_bit});
}

Double operator+(const Double& a, const Double& b) {
    return a.is_native || b.is_native ? native(Op::fadd, a, b) : a.with(soft_add(a.bits, b.bits));
}

Double operator-(const Double& a, const Double& b) {
    return a.is_native || b.is_native ? native(Op::fsub, a, b) : a + -b;
}

Double operator*(const Double& a, const Double& b) {
    return a.is_native || b.is_native ? native(Op::fmul, a, b) : a.with(soft_multiply(a.bits, b.bits));
}

Double fma(const Double& a, const Double& b, const Double& c) {
    if (!a.is_native && !b.is_native && !c.is_native) return a.with(soft_fma(a.bits, b.bits, c.bits));
    return Double(apply(Op::fma, ir::f64, a.packed(), b.packed(), c.packed()));
}

Double operator/(const Double& a, const Double& b) {
    if (const auto bits = b.bits.constant(); bits && (*bits & low_mask(F64::fraction_bits)) == 0) {
        if (const double inverse = 1 / std::bit_cast<double>(*bits); std::isnormal(inverse)) return a * inverse;
    }
    const bool is_native = a.is_native || b.is_native;
    const Number<Long> x = unpack(a.bits), y = unpack(b.bits);
    const Bool never(false), is_doubled = significand(a, never) < significand(b, never);
    const Number<Long> quotient{
        .sign = x.sign ^ y.sign,
        .exponent = x.exponent - y.exponent + mask_if(is_doubled),
        .significand = is_native ? native_quotient(reduced(a, is_doubled), reduced({b.bits, true}, never))
                                 : significand_quotient(significand(a, is_doubled), significand(b, never)),
        .is_nan = x.is_nan | y.is_nan | (x.is_infinite & y.is_infinite) | (x.is_zero & y.is_zero),
        .is_infinite = x.is_infinite | y.is_zero,
        .is_zero = x.is_zero | y.is_infinite};
    // Just below the normal numbers, all ones round up if they are exact, which those of a doubled dividend never are.
    return {assemble(quotient, (quotient.exponent == -Word(F64::bias)) & !is_doubled), is_native};
}

Double sqrt(const Double& a) {
    const Number<Long> x = unpack(a.bits);
    const Bool is_odd = (x.exponent & 1) != 0;
    const Long root = a.is_native ? native_root(reduced(a, is_odd)) : significand_root(significand(a, is_odd));
    const Long normal{root.low, root.high + ((ashr(x.exponent, 1) + (F64::bias - 1)) << F64::exponent_shift)};
    const Long special = select(x.is_zero, Long{0, x.sign}, select(is_negative(a.bits), Long{0, F64::nan}, a.bits));
    return a.with(select(x.is_zero | x.is_infinite | is_negative(a.bits), special, normal));
}

// MIN_64 and MAX_64 give their second operand if either is a NaN.
Double extreme(Op op, const Double& a, const Double& b) {
    const Bool is_less = select(is_negative(a.bits), compare(Op::fle, a, b), a < b);
    const Bool takes_a = compare(Op::fne, b, b) | (op == Op::fmin ? is_less : compare(Op::feq, a, a) & !is_less);
    const Double chosen = select(takes_a, a, b);
    const Number<Long> x = unpack(chosen.bits);
    return chosen.with(select(x.is_zero, Long{0, x.sign}, chosen.bits));
}

Bool compare(Op op, const Double& a, const Double& b) {
    return a.is_native || b.is_native ? test(op, a.packed(), b.packed()) : soft_compare(op, a.bits, b.bits);
}

Double widen(const Float& a, bool native) {
    if (native) return Double(apply(Op::fconvert, ir::f64, a.term));
    using F32 = Format<Word>;
    constexpr unsigned shift = F64::exponent_bits - F32::exponent_bits;
    const Number<Word> x = unpack(a.bits());
    const Long size = Long{0, a.bits() & ~sign_bit} >> shift;
    const Word high = size.high + select(x.is_infinite, F64::infinity - (F32::infinity >> shift),
                                         Word(F64::one - (F32::one >> shift)));
    return {select(x.is_zero, 0, Long{size.low, high}) | Long{0, x.sign}, false};
}

Float to_float(const Double& a) {
    if (a.is_native) return real(Op::fconvert, a.packed());
    const Number<Long> x = unpack(a.bits);
    return Float(round(x.with(narrow(x.significand))));
}

}  // namespace terac::lower::arithmetic
