// The parts of `make bench` that time terac alone. Each prints a table and returns the driver's exit status.
// docs/measuring.md has the method.
#pragma once

#include "harness/settings.h"

namespace terac::harness {

// How time and memory grow with each shape.
int measure_scaling(const Settings& settings);
// What each -O level costs on large modules.
int measure_levels(const Settings& settings);
// Each subcommand and form of input, small and large.
int measure_interfaces(const Settings& settings);

}  // namespace terac::harness
