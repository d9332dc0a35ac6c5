// Everything starts as uniform, and sweeps spread divergence until nothing changes. Each carries it over one more
// backward edge.
#include "analysis/uniformity.h"

#include <algorithm>

namespace terac::analysis {

using namespace ir;

namespace {

constexpr unsigned max_sweeps = 8;

}  // namespace

Uniformity::Uniformity(const Function& kernel)
    : f_(kernel), loops_(kernel), entries_(kernel.insts().size()), has_fork_(kernel.blocks().size()) {
    for (const Block block : f_.blocks())
        for (const Value inst : f_.insts(block)) entries_[inst].block = block;
    for (unsigned sweeps = 1; !has_given_up_ && sweep(); ++sweeps) has_given_up_ = sweeps == max_sweeps;
}

bool Uniformity::is_uniform(Value value, Block user) const {
    if (!is_variable(value)) return true;
    if (has_given_up_ || entries_[value].is_divergent) return false;
    for (Block loop = loops_.innermost(entries_[value].block); !loops_.contains(loop, user); loop = loops_.parent(loop))
        if (has_fork_[loop] != 0) return false;
    return true;
}

// `latest_fork` is the latest block before this one whose branch is divergent.
bool Uniformity::diverges(Value inst, Block block, Block latest_fork) const {
    const Op op = f_[inst].op;
    if (op == Op::local_id || is_atomic(op) || f_[inst].space == Space::private_) return true;
    const auto is_divergent = [&](Value value) { return !is_uniform(value, block); };
    if (op == Op::branch) return is_divergent(f_.operand(inst, 0));
    if (op != Op::param) return op != Op::jump && std::ranges::any_of(f_.fields(inst), is_divergent);

    // Lanes that parted since the dominator may come in by different edges, as they may by several backward ones.
    const std::span<const Edge> edges = f_.incoming(block);
    const bool may_mix = f_[block].is_header ? edges.size() > 2 : latest_fork && latest_fork >= f_[block].dominator;
    return may_mix || std::ranges::any_of(edges, [&](Edge edge) { return is_divergent(f_.argument(edge, inst)); });
}

bool Uniformity::sweep() {
    bool has_changed = false;
    Block latest_fork;
    for (const Block block : f_.blocks()) {
        for (const Value inst : f_.insts(block))
            if (!entries_[inst].is_divergent && diverges(inst, block, latest_fork))
                has_changed = entries_[inst].is_divergent = true;
        if (!entries_[f_.terminator(block)].is_divergent) continue;
        latest_fork = block;
        // Any fork in a loop may keep some lanes from an exit.
        for (Block loop = loops_.innermost(block); loop && has_fork_[loop] == 0; loop = loops_.parent(loop))
            has_fork_[loop] = 1;
    }
    return has_changed;
}

}  // namespace terac::analysis
