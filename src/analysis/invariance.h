// For each value, how many of the loops around it it really depends on.
#pragma once

#include "analysis/loops.h"

namespace terac::analysis {

class Invariance {
public:
    Invariance(const ir::Function& function, const Loops& loops);

    // The innermost loop outside of which the value cannot be computed.
    ir::Block home(ir::Value value) const { return homes_[value]; }
    // The same, of the loops around `user`.
    ir::Block home(ir::Value value, ir::Block user) const {
        ir::Block loop = home(value);
        for (ir::Block around = loops_.innermost(user); loop && loop != around;) {
            ir::Block& deeper = loops_.depth(loop) >= loops_.depth(around) ? loop : around;
            deeper = loops_.parent(deeper);
        }
        return loop;
    }

private:
    const Loops& loops_;
    PaddedTable<ir::Value, ir::Block> homes_;
};

}  // namespace terac::analysis
