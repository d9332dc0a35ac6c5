// The natural loops of a reducible function. A loop is named by its header, and an absent one is the whole function.
#pragma once

#include "ir/function.h"

namespace terac::analysis {

class Loops {
public:
    explicit Loops(const ir::Function& function);

    ir::Block innermost(ir::Block block) const { return entries_[block].loop; }
    ir::Block parent(ir::Block loop) const { return entries_[loop].parent; }
    // How many loops hold the block.
    uint32_t depth(ir::Block block) const { return entries_[block].depth; }
    bool contains(ir::Block loop, ir::Block block) const {
        ir::Block around = innermost(block);
        while (depth(around) > depth(loop)) around = parent(around);
        return around == loop;
    }

private:
    struct Entry {
        ir::Block loop;
        ir::Block parent;  // of a header's loop
        uint32_t depth = 0;
    };

    PaddedTable<ir::Block, Entry> entries_;
};

}  // namespace terac::analysis
