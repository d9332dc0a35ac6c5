// An i32 as a constant plus a few scaled terms, modulo 2^32. Two addresses with equal terms are a known distance apart.
#pragma once

#include "ir/function.h"

namespace terac::analysis {

struct Linear {
    struct Term {
        ir::Value variable;
        uint32_t scale = 0;
        auto operator<=>(const Term&) const = default;
    };

    std::array<Term, 6> terms;  // oldest first; the unused ones are absent, and last
    uint32_t constant = 0;
};

Linear linear_form(const ir::Function& function, ir::Value value);
Linear linear_form(const ir::Function& function, const ir::Address& address);

}  // namespace terac::analysis
