#include "lower/arithmetic/integers.h"

#include "lower/arithmetic/division.h"

namespace terac::lower::arithmetic {
namespace {

template <class T>
bool are_signed_words(const Integer<T>& a, const Integer<T>& b) {
    return a.signed_width <= Word::width && b.signed_width <= Word::width;
}

bool is_same(const Word& a, const Word& b) { return a.term == b.term; }
bool is_same(const Long& a, const Long& b) { return is_same(a.low, b.low) && is_same(a.high, b.high); }

Word multiply(const Integer<Word>& a, const Integer<Word>& b) {
    // Clean operands fit the 24-bit multiplier, of which a group has four.
    constexpr unsigned fast_width = 24;
    const bool is_fast = a.unsigned_width <= fast_width && b.unsigned_width <= fast_width;
    return is_fast ? a.zero_extended * b.zero_extended : a.raw * b.raw;
}

Long multiply(const Integer<Long>& a, const Integer<Long>& b) {
    const bool are_words = a.unsigned_width <= Word::width && b.unsigned_width <= Word::width;
    if (are_words || !are_signed_words(a, b)) return a.raw * b.raw;
    return {a.raw.low * b.raw.low, smulhi(a.raw.low, b.raw.low)};
}

template <class T>
T multiply_high(bool is_signed, unsigned width, const Integer<T>& a, const Integer<T>& b) {
    if (2 * width <= T::width)
        return (is_signed ? a.sign_extended * b.sign_extended : a.zero_extended * b.zero_extended) >> width;
    const T raised = a.raw << (T::width - width);
    return is_signed ? smulhi(raised, b.sign_extended) : umulhi(raised, b.zero_extended);
}

template <class T>
T funnel_shift(Op op, unsigned width, const Integer<T>& a, const Integer<T>& b, const Integer<T>& c,
               const isa::Chip& chip) {
    if (width == T::width) {
        const Word count = resize<Word>(c.raw);
        if (op == Op::fshr) return fshr(a.raw, b.raw, count);
        const bool rotates = is_same(a.raw, b.raw);
        return rotates ? fshr(a.raw, a.raw, -count) : fshl(a.raw, b.raw, count);
    }
    const Bounded<T> modulus{width, static_cast<unsigned>(std::bit_width(width))};
    const Word count = resize<Word>(divide({c.zero_extended, c.unsigned_width}, modulus, chip).remainder);
    // With b at the top of its T, the two operands lie side by side.
    const unsigned spare = T::width - width;
    const T raised = b.raw << spare;
    return op == Op::fshl ? fshl(a.raw, raised, count) : fshr(a.raw, raised, count + spare);
}

template <class T>
Division<T> divide(bool is_signed, const Integer<T>& a, const Integer<T>& b, const isa::Chip& chip) {
    if (is_signed) return divide_signed<T>({a.sign_extended, a.signed_width}, {b.sign_extended, b.signed_width}, chip);
    return divide(Bounded<T>{a.zero_extended, a.unsigned_width}, {b.zero_extended, b.unsigned_width}, chip);
}

}  // namespace

template <class T>
T compute(Op op, unsigned width, const Integer<T>& a, const Integer<T>& b, const Integer<T>& c, const isa::Chip& chip) {
    const unsigned spare = T::width - width;
    switch (op) {
    case Op::add: return a.raw + b.raw;
    case Op::sub: return a.raw - b.raw;
    case Op::mul: return multiply(a, b);
    case Op::umulhi:
    case Op::smulhi: return multiply_high(op == Op::smulhi, width, a, b);
    case Op::udiv:
    case Op::sdiv: return divide(op == Op::sdiv, a, b, chip).quotient;
    case Op::urem:
    case Op::srem: return divide(op == Op::srem, a, b, chip).remainder;
    case Op::and_: return a.raw & b.raw;
    case Op::or_: return a.raw | b.raw;
    case Op::xor_: return a.raw ^ b.raw;
    case Op::shl: return a.raw << resize<Word>(b.zero_extended);
    case Op::lshr: return a.zero_extended >> resize<Word>(b.zero_extended);
    case Op::ashr: return ashr(a.sign_extended, resize<Word>(b.zero_extended));
    case Op::smin: return smin(a.sign_extended, b.sign_extended);
    case Op::smax: return smax(a.sign_extended, b.sign_extended);
    case Op::umin: return umin(a.zero_extended, b.zero_extended);
    case Op::umax: return umax(a.zero_extended, b.zero_extended);
    case Op::fshl:
    case Op::fshr: return funnel_shift(op, width, a, b, c, chip);
    case Op::clz: return resize<T>(umin(find_high(a.raw << spare), width));
    case Op::ctz: return resize<T>(umin(find_low(a.raw), width));
    case Op::popcount: return resize<T>(popcount(a.zero_extended));
    case Op::bswap: return bswap(a.raw) >> spare;
    case Op::bitreverse: return bitreverse(a.raw) >> spare;
    default: internal_error("the lowering of integers", info(op).name);
    }
}

template <class T>
Bool compare(Op op, const Integer<T>& a, const Integer<T>& b) {
    if constexpr (T::width > Word::width) {
        // Extending the sign keeps both orders.
        if (are_signed_words(a, b)) return test(op, a.raw.low.term, b.raw.low.term);
        // The low words cannot decide these, which is how signs are tested.
        const bool high_decides = op == Op::slt ? b.raw.low.constant() == 0 || a.raw.low.constant() == ir::i32.mask()
                                                : op == Op::sle && a.raw.low.constant() == 0;
        if (high_decides) return test(op, a.sign_extended.high.term, b.sign_extended.high.term);
    }
    switch (op) {
    case Op::eq: return a.zero_extended == b.zero_extended;
    case Op::ne: return a.zero_extended != b.zero_extended;
    case Op::ult: return a.zero_extended < b.zero_extended;
    case Op::ule: return a.zero_extended <= b.zero_extended;
    case Op::slt: return slt(a.sign_extended, b.sign_extended);
    default: return sle(a.sign_extended, b.sign_extended);
    }
}

template Word compute(Op, unsigned, const Integer<Word>&, const Integer<Word>&, const Integer<Word>&, const isa::Chip&);
template Long compute(Op, unsigned, const Integer<Long>&, const Integer<Long>&, const Integer<Long>&, const isa::Chip&);
template Bool compare(Op, const Integer<Word>&, const Integer<Word>&);
template Bool compare(Op, const Integer<Long>&, const Integer<Long>&);

}  // namespace terac::lower::arithmetic
