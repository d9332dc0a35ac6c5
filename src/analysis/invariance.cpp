#include "analysis/invariance.h"

namespace terac::analysis {

using namespace ir;

Invariance::Invariance(const Function& function, const Loops& loops) : loops_(loops), homes_(function.insts().size()) {
    for (const Block block : function.blocks()) {
        const Block loop = loops.innermost(block);
        if (!loop) continue;
        for (const Value value : function.insts(block)) {
            const Op op = function[value].op;
            if (is_given(op)) continue;
            Block& deepest = homes_[value];
            if (!is_arithmetic(op) && op != Op::dot) {
                deepest = loop;
                continue;
            }
            for (const Value field : function.fields(value)) {
                if (const Block other = home(field, block); loops.depth(other) > loops.depth(deepest)) deepest = other;
                if (deepest == loop) break;
            }
        }
    }
}

}  // namespace terac::analysis
