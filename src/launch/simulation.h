// Runs a launch on an object.
#pragma once

#include <string_view>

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

// The index of the launch's kernel among these. Throws if it is not there.
size_t choose_kernel(const Launch& launch, std::span<const std::string_view> kernels);

// Throws unless the launch has this local size on each axis where it is not 0.
void require_local_size(const Launch& launch, const Grid::Size& required);

// Throws if the launch does not fit the kernel, or the kernel faults. It does not judge the results.
Simulation simulate(const mc::Object& object, const Launch& launch, const sim::Options& options = {});

}  // namespace terac::launch
