// A module's schedule as one HTML page, which has no script and fetches nothing.
#pragma once

#include "stats/figures.h"

namespace terac::stats {

std::string page_of(std::span<const Measured> functions, const isa::Chip& chip, std::string_view title);

}  // namespace terac::stats
