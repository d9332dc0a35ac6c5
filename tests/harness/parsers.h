// Each of terac's parsers, with all that a user can do to what it has read. The fuzzer and the tests feed them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace terac::harness {

struct Trial;

struct Parser {
    std::string_view name;
    std::string_view extension;
    bool reads_text;
    void (*use)(Trial&, const Source&);
    std::vector<std::string> (*seeds)();
};

std::span<const Parser> parsers();
// Throws std::runtime_error if there is none.
const Parser& parser_named(std::string_view name);

struct Verdict {
    std::string refusal;  // the first error, as a user sees it; empty if there was none
    // What terac did wrong, short of a crash or a hang: an internal error, an error without a place, or output that it
    // cannot read back.
    std::string fault;
    bool is_read = false;  // it got past its parser
};

Verdict feed(const Parser& parser, std::string_view input);

}  // namespace terac::harness
