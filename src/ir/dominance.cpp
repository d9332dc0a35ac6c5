// The iteration of Cooper, Harvey and Kennedy. A reducible graph in a forward order settles in one round.
#include "ir/dominance.h"

#include <utility>

namespace terac::ir {

Dominance::Dominance(const FlowGraph& graph, std::span<const uint32_t> order) : nodes_(graph.size()) {
    // Latest first, so that the many exits of a long chain meet in one climb.
    std::vector<std::vector<uint32_t>> predecessors(graph.size());
    for (auto place = static_cast<uint32_t>(order.size()); place-- > 0;) {
        nodes_[order[place]].place = place;
        for (const uint32_t next : graph.successors(order[place])) predecessors[next].push_back(order[place]);
    }
    for (bool is_first = true, changed = true; std::exchange(changed, is_first); is_first = false) {
        for (const uint32_t node : order.subspan(1)) {
            uint32_t parent = UINT32_MAX;
            for (const uint32_t before : predecessors[node]) {
                if (is_first && nodes_[before].place >= nodes_[node].place) continue;
                parent = parent == UINT32_MAX ? before : meet(parent, before);
            }
            changed |= std::exchange(nodes_[node].parent, parent) != parent;
        }
    }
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
    for (size_t place = order.size(); place-- > 1;)
        nodes_[parent(order[place])].subtree += nodes_[order[place]].subtree;
    std::vector<uint32_t> numbered(nodes_.size(), 1);  // of each node's subtree
    for (const uint32_t node : order.subspan(1)) {
        nodes_[node].preorder = nodes_[parent(node)].preorder + numbered[parent(node)];
        numbered[parent(node)] += nodes_[node].subtree;
    }
}

}  // namespace terac::ir
