#include "analysis/loops.h"

#include "support/disjoint_sets.h"
#include "support/text.h"

namespace terac::analysis {

using namespace ir;

// No chip has the stack for more. Refusing them here spares each pass a time that grows with the square of the depth.
constexpr uint32_t max_loop_depth = 511;

// Inner headers come later, so going backwards finds inner loops first. Each then counts as its header alone.
Loops::Loops(const Function& function) : entries_(function.blocks().size()) {
    DisjointSets<Block> collapsed(function.blocks().size());
    std::vector<Block> work;
    for (const Block header : function.blocks().reversed()) {
        if (!function[header].is_header) continue;
        entries_[header].loop = header;
        for (const Edge edge : function.incoming(header))
            if (edge.from >= header) work.push_back(edge.from);
        while (!work.empty()) {
            const Block block = collapsed.find(work.back());
            work.pop_back();
            if (block == header) continue;
            (function[block].is_header ? entries_[block].parent : entries_[block].loop) = header;
            collapsed.unite(header, block);
            for (const Edge edge : function.incoming(block)) work.push_back(edge.from);
        }
    }
    for (const Block block : function.blocks()) {
        Entry& entry = entries_[block];
        entry.depth = entry.loop == block ? depth(entry.parent) + 1 : depth(entry.loop);
        if (entry.depth > max_loop_depth)
            throw Error(function[function.terminator(block)].position,
                        concat("loops nest more than ", max_loop_depth, " deep here"));
    }
}

}  // namespace terac::analysis
