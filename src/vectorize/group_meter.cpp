#include "vectorize/group_meter.h"

#include <algorithm>

namespace terac::vectorize {
namespace {

using namespace ir;

// Read ports, literals and channels keep groups from filling up.
constexpr float fill = 0.9F;
// Code that is bound by its path and its slots alike reaches neither bound.
constexpr float interference = 0.15F;

Demand of_access(const Function& function, Value access) {
    const auto words = static_cast<float>(divide_up(function.access_bytes(access), 4U));
    const bool is_load = function[access].op == Op::load;
    switch (function[access].space) {
    case Space::local: return {is_load ? 2.0F : 1.0F, words, 0, (words + 1) / 2};
    case Space::private_: return {3, 2 + words, 0, 1 + words / 2};  // there is one index register
    default: return is_load ? Demand{} : Demand{1, 1 + words};
    }
}

// The groups for instructions with these demands in all, `depth` being their critical path.
float groups_for(const Demand& total, const isa::Chip& chip) {
    const float by_units = std::max({total.slots / (fill * static_cast<float>(chip.slots())), total.trans, total.lds});
    return std::max(total.depth, by_units) + interference * std::min(total.depth, by_units);
}

}  // namespace

Demand demand_of(const Function& function, Value inst, const isa::Chip& chip) {
    const Op op = function[inst].op;
    if (is_access(op)) return of_access(function, inst);
    if (!is_arithmetic(op)) return {};

    // Cayman has no slot t, and spreads such an operation over `spread` of the others.
    const auto with_trans = [&](float depth, float others, float trans, float spread) {
        return chip.is_cayman() ? Demand{depth, others + trans * spread} : Demand{depth, others + trans, trans};
    };
    const bool is_long = std::max(function.type(inst).bits(), function.type(function.fields(inst).back()).bits()) > 32;
    switch (op) {
    case Op::bitcast:
    case Op::fneg:
    case Op::fabs:
    case Op::zext:
    case Op::trunc:
    case Op::pack:
    case Op::low:
    case Op::high: return {};
    case Op::mul:
    case Op::umulhi:
    case Op::smulhi: return is_long ? with_trans(4, 2, 3, 4) : with_trans(1, 0, 1, 4);
    case Op::udiv:
    case Op::sdiv:
    case Op::urem:
    case Op::srem:
    case Op::frem: return is_long ? with_trans(40, 100, 20, 4) : with_trans(6, 8, 2, 4);
    case Op::fdiv:
    case Op::sqrt:
    case Op::sin:
    case Op::cos: return is_long ? Demand{12, 48} : with_trans(2, 1, 1, 3);
    case Op::rsqrt:
    case Op::recip:
    case Op::exp2:
    case Op::log2: return with_trans(1, 0, 1, 3);
    case Op::sitofp:
    case Op::uitofp:
    case Op::fptoui: return with_trans(1, 0, 1, 1);
    default: return is_long ? Demand{2, 4} : Demand{1, 1};
    }
}

// The ALU or the fetch unit is the bound, or else the latencies that the resident wavefronts are too few to hide.
float Cost::cycles(uint32_t gprs) const {
    const auto resident = static_cast<float>(std::clamp(248 / gprs, 1U, 32U));
    const float cf_instructions = 2 * clauses + 3 * branches;
    return std::max({4 * groups, 16 * fetches, (8 * groups + 40 * cf_instructions + 500 * clauses) / resident});
}

Demand& GroupMeter::phase_at(Time& time) {
    if (time.run != run_) time = {run_};
    if (time.phase >= phases_.size()) phases_.resize(time.phase + 1);
    return phases_[time.phase];
}

GroupMeter::Time GroupMeter::compute(Time start, const Demand& demand, float copies) {
    Demand& phase = phase_at(start);
    start.depth += demand.depth;
    phase = {std::max(phase.depth, start.depth), phase.slots + demand.slots * copies,
             phase.trans + demand.trans * copies, phase.lds + demand.lds * copies};
    return start;
}

GroupMeter::Time GroupMeter::fetch(Time start, float count) {
    phase_at(start);
    fetches_ += count;
    Time ready{run_, start.phase + 1};
    phase_at(ready);
    return ready;
}

void GroupMeter::branch(float chance) {
    Cost whole{0, std::exchange(fetches_, 0.0F), phases_.empty() ? 0 : static_cast<float>(phases_.size() - 1), 1};
    for (const Demand& phase : phases_) whole.groups += groups_for(phase, chip_);
    cost_.add(whole, chance);
    phases_.clear();
    ++run_;
}

}  // namespace terac::vectorize
