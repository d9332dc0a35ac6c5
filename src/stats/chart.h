// A function at a glance: which slots its groups fill, where it fetches and loops, and its register pressure.
#pragma once

#include <string>

#include "stats/pressure.h"
#include "stats/statistics.h"

namespace terac::stats {

// The chart links to every so many groups, by an id that is `prefix`, a 'g' and the group's place in the program.
uint32_t link_stride(const isa::Program& program);

// Appends a <figure>. Its size does not grow with the program: a column of a long one stands for several groups.
void append_chart(std::string& out, const Statistics& stats, const Pressure& pressure, const isa::Chip& chip,
                  std::string_view prefix);

}  // namespace terac::stats
