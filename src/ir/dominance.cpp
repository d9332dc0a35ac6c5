// The iteration of Cooper, Harvey and Kennedy. A reducible graph in a forward order settles in one round.
#include "ir/dominance.h"

#include <algorithm>
#include <utility>

namespace terac::ir {

Dominance::Dominance(const FlowGraph& graph, std::span<const uint32_t> order) : nodes_(graph.size()) {
    // Latest first, so that the many exits of a long chain meet in one climb.
    std::vector<std::vector<uint32_t>> predecessors(graph.size());
    for (auto place = static_cast<uint32_t>(order.size()); place-- > 0;) {
        nodes_[order[place]].place = place;
        for (const uint32_t next : graph.successors(order[place])) predecessors[next].push_back(order[place]);
    }
    const auto refine = [&](bool takes_back_edges) {
        bool changed = false;
        for (const uint32_t node : order.subspan(1)) {
            uint32_t parent = UINT32_MAX;
            for (const uint32_t before : predecessors[node])
                if (takes_back_edges || nodes_[before].place < nodes_[node].place)
                    parent = parent == UINT32_MAX ? before : meet(parent, before);
            changed |= std::exchange(nodes_[node].parent, parent) != parent;
        }
        return changed;
    };
    refine(false);
    number(order);
    const auto is_settled = [&](uint32_t node) {
        return std::ranges::all_of(predecessors[node],
                                   [&](uint32_t before) { return dominates(parent(node), before); });
    };
    if (std::ranges::all_of(order.subspan(1), is_settled)) return;
    for (bool changed = true; changed;) changed = refine(true);
    number(order);
}

uint32_t Dominance::meet(uint32_t a, uint32_t b) const {
    while (a != b) {
        uint32_t& later = nodes_[a].place > nodes_[b].place ? a : b;
        later = nodes_[later].parent;
    }
    return a;
}

void Dominance::number(std::span<const uint32_t> order) {
    for (const uint32_t node : order) nodes_[node].subtree = 1;
    for (size_t place = order.size(); place-- > 1;)
        nodes_[parent(order[place])].subtree += nodes_[order[place]].subtree;
    std::vector<uint32_t> numbered(nodes_.size(), 1);  // of each node's subtree
    for (const uint32_t node : order.subspan(1)) {
        nodes_[node].preorder = nodes_[parent(node)].preorder + numbered[parent(node)];
        numbered[parent(node)] += nodes_[node].subtree;
    }
}

}  // namespace terac::ir
