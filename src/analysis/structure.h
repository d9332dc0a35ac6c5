// The structurizer: lays a reducible function out in the only control flow that the hardware has, which is nested ifs
// and loops with breaks. The function itself stays as it is, since its edges are still the paths that each lane takes.
//
// No block is cloned, and structured input gains nothing. Where lanes that are bound for different blocks come
// together, their edges set a *selector* and each block stands under a guard that tests it.
#pragma once

#include <optional>
#include <vector>

#include "analysis/loops.h"

namespace terac::analysis {

struct Step {
    enum class Kind : uint8_t {
        block,  // the body of `edge.from`
        edge,   // passes the arguments of `edge`, which has no target if it is a return, and sets any `selector`
        if_,    // for the lanes that take `edge`
        guard,  // an if, for the lanes whose selector is `selector`
        else_,
        end_if,
        loop,
        end_loop,
        break_,
        guard_outer,  // an if, for the lanes whose selector is below `selector`: they are bound for an outer loop
    };

    Kind kind;
    ir::Edge edge = {};
    std::optional<uint32_t> selector = {};
};

std::vector<Step> structurize(const ir::Function& function, const Loops& loops);

}  // namespace terac::analysis
