// Finds the runs of adjacent loads and of adjacent stores in a block, and schedules those that pay as bundles.
#pragma once

#include "support/remarks.h"
#include "vectorize/slp/pressure.h"
#include "vectorize/slp/schedule.h"

namespace terac::vectorize::slp {

// Accesses that become one. Their elements agree, and they leave no gap; only loads may overlap.
struct Run {
    std::vector<Footprint> members;  // by address
    uint32_t bytes;
    uint32_t alignment;

    uint32_t start_of(const Footprint& member) const { return member.offset - members.front().offset; }
};

// All of these have entered the same block.
struct RunContext {
    const ir::Function& kernel;
    const Footprints& footprints;
    Schedule& schedule;
    Pressure& pressure;
    Remarks& remarks;
};

// Appends the runs of loads, then those of stores.
void bundle_runs(const RunContext& context, std::vector<Run>& runs);

}  // namespace terac::vectorize::slp
