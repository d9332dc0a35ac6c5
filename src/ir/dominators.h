// A dominator tree that grows a leaf at a time. A query takes logarithmic time, however deep the tree.
#pragma once

#include "ir/function.h"

namespace terac::ir {

class Dominators {
public:
    Dominators() = default;
    explicit Dominators(const Function& function) {
        reserve(function.blocks().size());
        for (const Block block : function.blocks()) add(function[block].dominator);
    }

    void reserve(size_t blocks) { nodes_.reserve(blocks); }

    // Adds the next block. The first has no parent.
    void add(Block parent) {
        if (!parent) {
            nodes_.add({entry_block, entry_block, 0});
            return;
        }
        // Two leaps of one length join into one, which keeps the lengths those of a skew-binary number.
        const Node& up = nodes_[parent];
        const Node& far = nodes_[up.leap];
        const bool joins = up.depth - far.depth == far.depth - nodes_[far.leap].depth;
        nodes_.add({parent, joins ? far.leap : parent, up.depth + 1});
    }

    bool dominates(Block above, Block below) const {
        return above == below || climb(below, nodes_[above].depth) == above;
    }

    // The nearest block that dominates both. Either may be absent.
    Block meet(Block a, Block b) const {
        if (!a || !b) return a ? a : b;
        a = climb(a, nodes_[b].depth);
        b = climb(b, nodes_[a].depth);
        while (a != b) {
            const bool leap = nodes_[a].leap != nodes_[b].leap;
            a = leap ? nodes_[a].leap : nodes_[a].parent;
            b = leap ? nodes_[b].leap : nodes_[b].parent;
        }
        return a;
    }

private:
    struct Node {
        Block parent, leap;
        uint32_t depth;
    };

    Block climb(Block block, uint32_t depth) const {
        while (nodes_[block].depth > depth) {
            const Node& node = nodes_[block];
            block = nodes_[node.leap].depth >= depth ? node.leap : node.parent;
        }
        return block;
    }

    IdVector<Block, Node> nodes_;
};

}  // namespace terac::ir
