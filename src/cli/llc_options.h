// The options of llc that terac does not act on. Those that cannot change what a program means are accepted, so that a
// Makefile needs no change, and the others are refused with the reason.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "driver/options.h"

namespace terac::cli {

struct LlcOption {
    std::string_view name;
    std::string_view values;   // those that are harmless, with spaces between; "*" for any, and empty for a switch
    std::string_view refusal;  // the remedy, if no use of it is harmless

    bool is_switch() const { return values.empty(); }
    // Throws UsageError unless this use is harmless.
    void check(const driver::OptionValue& value) const;
};

std::span<const LlcOption> llc_options();

// The same for the list that -mattr is given.
void check_features(const driver::OptionValue& features);

// The answers to -mcpu=help and -mattr=help.
std::string describe_chips();
std::string describe_features();

}  // namespace terac::cli
