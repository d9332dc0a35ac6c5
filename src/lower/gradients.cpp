#include "lower/gradients.h"

#include <algorithm>

#include "analysis/divergence.h"
#include "ir/rewriter.h"
#include "ir/texture.h"
#include "support/groups.h"

namespace terac::lower {
namespace {

using namespace ir;

// A fetch outside its buffer or texture does no harm in a shader.
bool may_run_early(Op op) {
    return is_arithmetic(op) || op == Op::result || (is_graphics(op) && info(op).trait != has_effect);
}

// The blocks that are compared here all dominate one place, so the later of two is the one below.
class Hoister : public Rewriter {
public:
    explicit Hoister(const Function& shader) : Rewriter(shader), facts_(shader.insts().size()) {}

    std::optional<Function> hoist() {
        if (!choose_blocks()) return {};
        Groups<Block, Value>::Entries entries;
        for (const Block block : in.blocks().reversed()) {
            for (const Value value : in.body(block).reversed()) {
                if (!uses.is_live(value)) continue;
                const Block chosen = facts_[value].block;
                entries.emplace_back(chosen, value);
                for (const VariableUse use : in.variables(value))
                    facts_[use.variable].block = std::min(facts_[use.variable].block, chosen);
            }
        }
        std::ranges::reverse(entries);
        bodies_.assign(in.blocks().size(), entries);
        return run();
    }

private:
    struct Facts {
        Block earliest = entry_block;
        Block block;
    };

    bool choose_blocks() {
        const BitSet divergent = analysis::divergent_blocks(in);
        IdVector<Block, Block> whole(in.blocks().size());  // the nearest dominator that does not diverge
        bool moves = false;
        for (const Block block : in.blocks()) {
            whole[block] = divergent.contains(block.index()) ? whole[in[block].dominator] : block;
            for (const Value value : IdRange(in[block].first, in[block].end)) {
                Facts& facts = facts_[value] = {may_run_early(in[value].op) ? entry_block : block, block};
                for (const VariableUse use : in.variables(value))
                    facts.earliest = std::max(facts.earliest, facts_[use.variable].earliest);
                if (!needs_quad(in, value) || whole[block] == block || facts.earliest > whole[block]) continue;
                facts.block = whole[block];
                moves = true;
            }
        }
        return moves;
    }

    void rewrite_body(Block block) override {
        for (const Value value : bodies_[block]) {
            out.locate(in[value].position);
            if (!in.is(value, Op::result)) copy(value);
        }
    }

    IdVector<Value, Facts> facts_;
    Groups<Block, Value> bodies_;
};

}  // namespace

std::optional<Function> hoist_gradients(const Function& shader) {
    if (shader.signature.stage != Stage::pixel || shader.blocks().size() == 1) return {};
    return Hoister(shader).hoist();
}

}  // namespace terac::lower
