#include "opt/hoist.h"

#include <algorithm>

#include "analysis/invariance.h"
#include "ir/rewriter.h"
#include "support/groups.h"

namespace terac::opt {
namespace {

using namespace ir;

// What is moved out of a loop and used in it takes a register all through the loop.
constexpr uint32_t max_carried_in = 16;

// These cost nothing where they are used, so they move only for the sake of another value.
bool is_free(Op op) {
    return !is_arithmetic(op) || op == Op::fneg || op == Op::fabs || op == Op::trunc || op == Op::pack ||
           op == Op::low || op == Op::high;
}

// Finds the loop before which each value goes.
class Planner {
public:
    Planner(const Function& function, const Uses& uses)
        : f_(function),
          uses_(uses),
          loops_(function),
          invariance_(function, loops_),
          blocks_(function.insts().size()),
          leaves_(function.insts().size()),
          carried_in_(function.blocks().size()) {}

    Groups<Block, Value>::Entries run() {
        for (const Block block : f_.blocks())
            for (const Value value : f_.body(block)) blocks_[value] = block;
        // Users come first, and take their operands along. So only a value that is used inside counts against a loop.
        for (const Block block : f_.blocks().reversed())
            for (const Value value : f_.body(block).reversed())
                if (loops_.innermost(block) && uses_.is_live(value)) plan(value, block);
        std::ranges::reverse(moves_);
        return std::move(moves_);
    }

private:
    void plan(Value value, Block block) {
        Block& leaves = leaves_[value];
        if (!is_free(f_[value].op)) {
            const Block home = invariance_.home(value);
            for (Block loop = leaves ? loops_.parent(leaves) : loops_.innermost(block); loop != home;
                 loop = loops_.parent(loop)) {
                if (carried_in_[loop] == max_carried_in) break;
                ++carried_in_[loop];
                leaves = loop;
            }
        }
        if (!leaves) return;
        moves_.emplace_back(leaves, value);
        for (const VariableUse use : f_.variables(value)) {
            Block& other = leaves_[use.variable];
            const Block from = blocks_[use.variable];
            if (from && loops_.contains(leaves, from) && (!other || loops_.depth(leaves) < loops_.depth(other)))
                other = leaves;
        }
    }

    const Function& f_;
    const Uses& uses_;
    const analysis::Loops loops_;
    const analysis::Invariance invariance_;
    IdVector<Value, Block> blocks_;
    IdVector<Value, Block> leaves_;  // the outermost loop that the value moves out of
    IdVector<Block, uint32_t> carried_in_;
    Groups<Block, Value>::Entries moves_;
};

class Hoister : public Rewriter {
public:
    explicit Hoister(const Function& function) : Rewriter(function), moves_(Planner(function, uses).run()) {}

    std::optional<Function> hoist() {
        if (moves_.empty()) return {};
        before_.assign(in.blocks().size(), moves_);
        is_moved_.resize(in.insts().size());
        for (const auto& move : moves_) is_moved_[move.second] = true;
        return run();
    }

private:
    // The edges from outside lead to a block of their own, which joins the one before it if that is the only way in.
    bool enter(Block block) override {
        if (before_[block].empty()) return Rewriter::enter(block);
        if (!out.is_reached(label(block))) return false;
        const Values entered = out.begin(label(block));
        const std::vector<Value> arguments(entered.begin(), entered.end());
        for (const Value value : before_[block]) {
            out.locate(in[value].position);
            copy(value);
        }
        out.jump({relabel(block), arguments});
        return Rewriter::enter(block);
    }

    void rewrite(Value value) override {
        if (!is_moved_[value]) copy(value);
    }

    const Groups<Block, Value>::Entries moves_;
    Groups<Block, Value> before_;
    IdVector<Value, bool> is_moved_;
};

}  // namespace

std::optional<Function> hoist_invariants(const Function& function) {
    for (const Block block : function.blocks())
        if (function[block].is_header) return Hoister(function).hoist();
    return {};
}

}  // namespace terac::opt
