// The figures of a function and of a block, by the names that every form of the report gives them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stats/statistics.h"

namespace terac::stats {

struct Figure {
    std::string_view key;  // in JSON
    std::string_view label;
    std::string text;
    std::string json;  // where that is not the text

    std::string_view as_json() const { return json.empty() ? text : json; }
};

// A function that is a program, with its statistics.
struct Measured {
    const mc::Function& function;
    Statistics stats;
};

std::vector<Figure> figures_of(const Measured& measured);

struct Count {
    std::string_view key;
    std::string_view label;
    uint32_t value;
};

// Those of which a block's bound is the largest.
std::array<Count, 4> limits_of(const Block& block);

}  // namespace terac::stats
