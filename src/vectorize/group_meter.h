// Estimates what straight code will cost once it is lowered and packed, from its critical path and its slots.
#pragma once

#include <compare>
#include <vector>

#include "ir/function.h"
#include "isa/chip.h"

namespace terac::vectorize {

// What one instruction asks of the ALU.
struct Demand {
    float depth = 0;  // groups from its operands to its result
    float slots = 0;
    float trans = 0;  // groups whose slot t it takes
    float lds = 0;    // LDS operations, of which a group has one
};

Demand demand_of(const ir::Function& function, ir::Value inst, const isa::Chip& chip);

struct Cost {
    float groups = 0, fetches = 0, clauses = 0, branches = 0;

    void add(const Cost& other, float times) {
        groups += other.groups * times;
        fetches += other.fetches * times;
        clauses += other.clauses * times;
        branches += other.branches * times;
    }
    // What a SIMD spends on it, in a kernel with this many registers.
    float cycles(uint32_t gprs) const;
};

// A branch ends a *run* of code, and a fetch clause ends a *phase* of a run. Nothing overlaps across either.
class GroupMeter {
public:
    // When a value is ready.
    struct Time {
        uint32_t run = 0, phase = 0;
        float depth = 0;
        auto operator<=>(const Time&) const = default;
    };

    explicit GroupMeter(const isa::Chip& chip) : chip_(chip) {}

    // Both return when the result is ready.
    Time compute(Time start, const Demand& demand, float copies);
    Time fetch(Time start, float count);
    // The start of the latest phase.
    Time now() const { return {run_, phases_.empty() ? 0 : static_cast<uint32_t>(phases_.size() - 1)}; }
    // Ends the run, which is executed with this chance.
    void branch(float chance);
    const Cost& cost() const { return cost_; }

private:
    Demand& phase_at(Time& time);

    const isa::Chip& chip_;
    uint32_t run_ = 1;
    std::vector<Demand> phases_;
    float fetches_ = 0;
    Cost cost_;
};

}  // namespace terac::vectorize
