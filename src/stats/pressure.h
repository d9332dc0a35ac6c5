// Register pressure, as the finished code shows it.
#pragma once

#include <vector>

#include "isa/program.h"

namespace terac::stats {

// The GPR channels that hold a value which the same lane may read later. Clause temporaries are left out. The code
// does not say where an array ends, so a read through an index counts for its channel in every GPR from its base up.
struct Pressure {
    std::vector<uint16_t> after_group;  // both by the place in the program's array
    std::vector<uint16_t> after_fetch;
    unsigned peak = 0;
};

Pressure pressure_of(const isa::Program& program, const isa::Chip& chip, unsigned gprs);

}  // namespace terac::stats
