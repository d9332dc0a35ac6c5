// Runs a launch on an object.
#pragma once

#include "launch/launch.h"
#include "mc/object.h"
#include "sim/simulator.h"

namespace terac::launch {

struct Simulation {
    Dispatch dispatch;  // as the kernel left it
    sim::Report report;
    unsigned gprs = 0;
    uint64_t group_bound = 0;  // the lower bounds of the blocks, each as often as it ran

    double cycles() const { return sim::estimated_cycles(report.counts, gprs); }
};

// Throws if the launch does not fit the kernel, or the kernel faults. It does not judge the results.
Simulation simulate(const mc::Object& object, const Launch& launch, const sim::Options& options = {});

}  // namespace terac::launch
