#include "lower/arithmetic/soft_float.h"

#include <cmath>

#include "lower/arithmetic/division.h"

namespace terac::lower::arithmetic {
namespace {

using F64 = Format<Long>;

template <class T>
Number<T> shifted_up(Number<T> number, const Word& count) {
    number.significand = number.significand << count;
    number.exponent = number.exponent - count;
    return number;
}

template <class T>
Number<T> normalize(const Number<T>& number) {
    Number<T> normal = shifted_up(number, find_high(number.significand) & (T::width - 1));
    normal.is_zero = number.is_zero | (number.significand == 0);
    return normal;
}

// Exact. One of its top two bits is set.
template <class T>
Number<Wide<T>> product(const Number<T>& a, const Number<T>& b) {
    const Bool is_infinite = a.is_infinite | b.is_infinite, is_zero = a.is_zero | b.is_zero;
    return {.sign = a.sign ^ b.sign,
            .exponent = a.exponent + b.exponent + 1,
            .significand = full_product(a.significand, b.significand),
            .is_nan = a.is_nan | b.is_nan | (is_infinite & is_zero),
            .is_infinite = is_infinite,
            .is_zero = is_zero};
}

// Each significand has one of its top two bits set and its low eight clear. So bits are lost only where the exponents
// are too far apart for much to cancel.
template <class T>
Number<T> sum(const Number<T>& a, const Number<T>& b) {
    const auto rank = [](const Number<T>& x) {
        constexpr uint64_t beyond_all = 1 << 13;
        return select(x.is_infinite, beyond_all, select(x.is_zero, 0 - beyond_all, x.exponent));
    };
    constexpr unsigned headroom = 2;  // for a carry and a sign
    const Word a_rank = rank(a), b_rank = rank(b), exponent = smax(a_rank, b_rank) + headroom;
    const Bool b_leads = slt(a_rank, b_rank), differ = a.sign != b.sign;
    const T leader = select(b_leads, b.significand, a.significand) >> headroom;
    const T other = select(a.is_zero | b.is_zero, 0, select(b_leads, a.significand, b.significand));
    const Word gap = umin(exponent - smin(a_rank, b_rank), T::width - 1);
    const T aligned = other >> gap | resize<T>(one_if(find_low(other) < gap));
    const T total = leader + negate_if(differ, aligned);
    const Word sign = select(b_leads, b.sign, a.sign) ^ (top_word(total) & sign_bit);
    return {.sign = select(total == 0, 0, select(a.is_zero & b.is_zero, a.sign & b.sign, sign)),
            .exponent = exponent,
            .significand = negate_if(is_negative(total), total),
            .is_nan = a.is_nan | b.is_nan | (a.is_infinite & b.is_infinite & differ),
            .is_infinite = a.is_infinite | b.is_infinite,
            .is_zero = a.is_zero & b.is_zero};
}

// Halves a number of one bit too many. Neither a quotient nor a root is ever a tie.
Long round_last_bit(const Long& truncated, const Bool& is_short) {
    return (truncated + Long{1 - mask_if(is_short), 0}) >> 1;
}

}  // namespace

template <class T>
Number<T> unpack(const T& bits) {
    using F = Format<T>;
    const Word field = top_word(bits) >> F::exponent_shift & F::top_exponent;
    const Bool is_infinite = field == F::top_exponent;
    return {.sign = top_word(bits) & sign_bit,
            .exponent = field - F::bias,
            .significand = bits << F::exponent_bits | resize_high<T>(Word(sign_bit)),
            .is_nan = is_infinite & ((bits & low_mask(F::fraction_bits)) != 0),
            .is_infinite = is_infinite,
            .is_zero = field == 0};
}

template <class T>
T assemble(const Number<T>& number, const Bool& rounds_up) {
    using F = Format<T>;
    // The leading one, and any carry out of it, add into the exponent field.
    const Word field = number.exponent + (F::bias - 1);
    const T size = number.significand + resize_high<T>(field << F::exponent_shift) + resize<T>(one_if(rounds_up));
    const Bool overflows = number.is_nan | number.is_infinite | slt(F::bias, number.exponent);
    const Bool is_extreme = overflows | number.is_zero | slt(number.exponent, -Word(F::bias));
    const Word extreme = select(number.is_nan, F::nan, select(overflows, F::infinity, Word(0)));
    const Bool is_denormal = top_word(size) < F::least_normal;
    return select(is_extreme | is_denormal, resize_high<T>(extreme), size) | resize_high<T>(number.sign);
}

template <class T>
T round(const Number<T>& number) {
    using F = Format<T>;
    const T kept = number.significand >> F::exponent_bits;
    const Word lost = resize<Word>(number.significand) & low_mask(F::exponent_bits);
    const Bool is_nearer_above = Word(1U << (F::exponent_bits - 1)) < (lost | (resize<Word>(kept) & 1));
    // Just below the normal numbers a result has one bit less, so all ones round up to the least of them.
    return assemble(number.with(kept), is_nearer_above | (number.exponent == -Word(F::bias)));
}

template <class T>
T normalize_and_round(const Number<T>& number) {
    return round(normalize(number));
}

Long soft_add(const Long& a, const Long& b) { return normalize_and_round(sum(unpack(a), unpack(b))); }

Long soft_multiply(const Long& a, const Long& b) {
    const Number<Wide<Long>> exact = product(unpack(a), unpack(b));
    return round(shifted_up(exact.with(narrow(exact.significand)), ~top_word(exact.significand) >> 31));
}

template <class T>
T soft_fma(const T& a, const T& b, const T& c) {
    const Number<T> addend = unpack(c);
    const Number<Wide<T>> total =
        normalize(sum(product(unpack(a), unpack(b)), addend.with(Wide<T>{0, addend.significand})));
    return round(total.with(narrow(total.significand)));
}

// Long division, with as many bits in a step as there is room for above a significand.
template <class T>
T soft_remainder(const T& a, const T& b, Equations& equations, const isa::Chip& chip) {
    using F = Format<T>;
    const Number<T> x = unpack(a), y = unpack(b);
    const Long dividend = resize<Long>(F::significand(a));
    Loop loop(equations, {dividend.low, dividend.high, smax(x.exponent - y.exponent, 0)});
    const Word step = umin(loop[2], F::exponent_bits), steps_left = loop[2] - step;
    const Bounded<T> raised{resize<T>(Long{loop[0], loop[1]}) << step};
    const T rest = divide(raised, {F::significand(b)}, chip).remainder;
    loop.repeat_while(steps_left != 0, {resize<Long>(rest).low, resize<Long>(rest).high, steps_left});
    return normalize_and_round<T>({.sign = x.sign,
                                   .exponent = smin(x.exponent, y.exponent) + F::exponent_bits,
                                   .significand = select(slt(x.exponent, y.exponent), F::significand(a), rest),
                                   .is_nan = x.is_infinite | y.is_nan | y.is_zero,
                                   .is_zero = x.is_zero});
}

Long round_to_integer(Op op, const Long& a) {
    const Number<Long> x = unpack(a);
    const Long fraction = Long(low_mask(F64::fraction_bits)) >> umin(x.exponent, F64::fraction_bits);
    Long increment;
    Bool reaches_one(false);
    if (op == Op::rint) {
        // A half, or a little less where the integer below is even.
        const Bool is_odd = is_negative(x.significand << x.exponent);
        increment = (fraction + resize<Long>(one_if(is_odd))) >> 1;
        reaches_one = Long(std::bit_cast<uint64_t>(0.5)) < (a & low_mask(63));
    } else if (op != Op::ftrunc) {
        const Bool moves_outward = op == Op::floor ? is_negative(a) : !is_negative(a);
        increment = select(moves_outward, fraction, 0);
        reaches_one = moves_outward & !x.is_zero;
    }
    const Long below_one{0, x.sign | select(reaches_one, F64::one, Word(0))};
    return select(is_negative(x.exponent), below_one, (a + increment) & ~fraction);
}

Bool soft_compare(Op op, const Long& a, const Long& b) {
    const Number<Long> x = unpack(a), y = unpack(b);
    const Bool is_ordered = !(x.is_nan | y.is_nan), are_zeros = x.is_zero & y.is_zero;
    const Bool is_equal = are_zeros | (a == b);
    // Bits rise with a positive number, and a negative one has the largest of all.
    const Bool is_before = select(is_negative(a | b), b < a, a < b);
    switch (op) {
    case Op::feq: return is_ordered & is_equal;
    case Op::fne: return !(is_ordered & is_equal);
    case Op::flt: return is_ordered & is_before & !are_zeros;
    default: return is_ordered & (is_before | is_equal);
    }
}

// Two digits, each at most one short.
Long significand_quotient(const Long& a, const Long& b) {
    const Word scale = normal_reciprocal((b << F64::exponent_bits).high);
    Long quotient, rest = a;
    for (const unsigned digit_bits : {26, 27}) {
        const Long digit{umulhi((rest >> 22).low, scale) >> (30 - digit_bits), 0};
        quotient = (quotient << digit_bits) + digit;
        rest = (rest << digit_bits) - digit * b;
    }
    return round_last_bit(quotient, b <= rest);
}

// Newton's steps from below, with an f32 for the slope. The root has `bits` after its point, and ends at most one
// short.
Long significand_root(const Long& a) {
    const Float rough = uitofp((a >> 22).low) * 0x1p-30F;
    const Float slope = rsqrt(rough) * (1 - 0x1p-20F);
    int bits = 26;
    Long root{fptosi(rough * slope * std::ldexp(1.0F, bits)), 0};
    // The true difference is small, so it does not matter that both terms overflow.
    const auto shortfall = [&] { return (a << (2 * bits - F64::fraction_bits)) - root * root; };
    for (const int more : {11, 16}) {
        constexpr int dropped = 10;
        const Float scale = slope * std::ldexp(1.0F, dropped + more - bits - 1);
        root = (root << more) + Long{fptosi(uitofp((shortfall() >> dropped).low) * scale), 0};
        bits += more;
    }
    return round_last_bit(root, (root << 1) < shortfall());
}

template Number<Word> unpack(const Word&);
template Number<Long> unpack(const Long&);
template Word round(const Number<Word>&);
template Long round(const Number<Long>&);
template Long normalize_and_round(const Number<Long>&);
template Long assemble(const Number<Long>&, const Bool&);
template Word soft_fma(const Word&, const Word&, const Word&);
template Long soft_fma(const Long&, const Long&, const Long&);
template Word soft_remainder(const Word&, const Word&, Equations&, const isa::Chip&);
template Long soft_remainder(const Long&, const Long&, Equations&, const isa::Chip&);

}  // namespace terac::lower::arithmetic
