// For each value, how many of the loops around it it really depends on.
#pragma once

#include "analysis/loops.h"

namespace terac::analysis {

class Invariance {
public:
    Invariance(const ir::Function& function, const Loops& loops);

    // The innermost loop outside of which the value cannot be computed.
    ir::Block home(ir::Value value) const { return is_variable(value) ? homes_[value] : ir::Block{}; }
    // The same, of the loops around `user`.
    ir::Block home(ir::Value value, ir::Block user) const {
        ir::Block loop = home(value);
        while (loop && !loops_.contains(loop, user)) loop = loops_.parent(loop);
        return loop;
    }

private:
    const Loops& loops_;
    IdVector<ir::Value, ir::Block> homes_;
};

}  // namespace terac::analysis
