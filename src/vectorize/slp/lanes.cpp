#include "vectorize/slp/lanes.h"

#include <algorithm>
#include <bit>

#include "ir/fold.h"

namespace terac::vectorize::slp {

using namespace ir;

namespace {

// The k for which `op x, k` is x. Floats have none, as even x * 1 flushes a denormal.
std::optional<uint64_t> identity_of(Op op, Type type) {
    switch (op) {
    case Op::add:
    case Op::sub:
    case Op::or_:
    case Op::xor_:
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return 0;
    case Op::mul: return 1;
    case Op::and_: return type.mask();
    default: return {};
    }
}

}  // namespace

std::optional<Lane> as_operation(const Function& function, Value value, Op op) {
    const Inst& inst = function[value];
    if (inst.op == op) {
        Lane lane{.value = value, .op = op, .flags = inst.flags};
        std::ranges::copy(function.fields(value), lane.operands.begin());
        return lane;
    }
    const Type type = inst.type;
    if (info(inst.op).shape != Shape::int2 || type.is_pointer()) return {};
    const auto [x, k] = with_constant(function, value, inst.op);
    if (!x) return {};

    // The sign bit is its own negation, and a negative factor where a shift's is positive, so nsw does not survive it.
    const auto converted = [&, operand = x](uint64_t constant, uint64_t factor_or_addend, Flags kept) {
        if (factor_or_addend != type.sign_bit()) kept = kept | Flags::no_signed_wrap;
        return Lane{value, Lane::Fit::converted, op, {operand}, constant & type.mask(), inst.flags & kept};
    };
    const auto is = [&](Op from, Op to) { return inst.op == from && op == to; };
    if (const auto identity = identity_of(op, type); identity && identity_of(inst.op, type) == k)
        return Lane{value, Lane::Fit::converted, op, {x}, *identity};
    if (is(Op::shl, Op::mul) && k < type.bits())
        return converted(uint64_t{1} << k, uint64_t{1} << k, Flags::no_unsigned_wrap);
    if (is(Op::mul, Op::shl) && std::has_single_bit(k))
        return converted(std::countr_zero(k), k, Flags::no_unsigned_wrap);
    // Where x + c does not wrap as an unsigned number, x - -c does.
    if (is(Op::add, Op::sub) || is(Op::sub, Op::add)) return converted(0 - k, k, Flags::none);
    return {};
}

std::optional<Lane> as_bare_operand(const Function& function, Value value, Op op) {
    const auto identity = identity_of(op, function.type(value));
    if (!identity) return {};
    return Lane{value, Lane::Fit::bare, op, {value}, *identity};
}

}  // namespace terac::vectorize::slp
