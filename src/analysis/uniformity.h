// Which values of a kernel are the same in all the active lanes of a wavefront. In doubt, a value is not.
#pragma once

#include "analysis/loops.h"

namespace terac::analysis {

class Uniformity {
public:
    // The kernel is reducible and has no calls.
    explicit Uniformity(const ir::Function& kernel);

    // A loop's counter can be uniform inside a loop that lanes leave at different times, but not after it.
    bool is_uniform(ir::Value value, ir::Block user) const;

private:
    struct Entry {
        ir::Block block;
        bool is_divergent = false;
    };

    bool sweep();
    bool diverges(ir::Value inst, ir::Block block, ir::Block latest_fork) const;

    const ir::Function& f_;
    Loops loops_;
    IdVector<ir::Value, Entry> entries_;
    IdVector<ir::Block, uint8_t> has_fork_;  // by loop: it holds a divergent branch
    bool has_given_up_ = false;
};

}  // namespace terac::analysis
