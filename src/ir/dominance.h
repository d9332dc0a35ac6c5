// Dominance in any flow graph, reducible or not, for code that checks: it shares nothing with the Builder's tree.
#pragma once

#include "ir/block_order.h"

namespace terac::ir {

class Dominance {
public:
    // `order` has the reachable nodes, each after one of its predecessors. Queries are about those alone.
    Dominance(const FlowGraph& graph, std::span<const uint32_t> order);

    // The immediate dominator. The entry is its own.
    uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
    bool dominates(uint32_t above, uint32_t below) const {
        return nodes_[below].preorder - nodes_[above].preorder < nodes_[above].subtree;
    }

private:
    struct Node {
        uint32_t place = 0;  // in the order
        uint32_t parent = 0;
        uint32_t preorder = 0, subtree = 1;
    };

    uint32_t meet(uint32_t a, uint32_t b) const;
    void number(std::span<const uint32_t> order);

    std::vector<Node> nodes_;
};

}  // namespace terac::ir
