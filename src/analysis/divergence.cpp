// It walks the structurizer's steps, whose nesting is that of the hardware's masks, until nothing more is found.
#include "analysis/divergence.h"

#include <algorithm>

#include "analysis/structure.h"

namespace terac::analysis {
namespace {

using namespace ir;

// After this many walks every branch is taken to diverge, which one more walk settles.
constexpr unsigned max_walks = 8;

class Divergence {
public:
    explicit Divergence(const Function& function) : f_(function), steps_(structurize(function, Loops(function))) {
        blocks_.reset(f_.blocks().size());
        values_.reset(f_.insts().size());
        loops_.reset(static_cast<uint32_t>(steps_.size()));
    }

    BitSet run() && {
        for (unsigned walks = 0; std::exchange(has_changed_, false); ++walks) walk(walks >= max_walks);
        return std::move(blocks_);
    }

private:
    struct Open {
        bool diverges;
        uint32_t loop;  // the step that began the innermost one
    };

    bool varies(Value value) const { return is_variable(value) && values_.contains(value.index()); }
    bool splits(Block block) const {
        return f_.successors(block).size() == 2 && varies(f_.operand(f_.terminator(block), 0));
    }
    void mark(BitSet& set, uint32_t index) {
        has_changed_ |= !set.contains(index);
        set.insert(index);
    }

    void visit(Block block, bool diverges) {
        if (diverges) mark(blocks_, block.index());
        for (const Edge edge : f_.incoming(block)) {
            const bool is_chosen = blocks_.contains(edge.from.index()) || splits(edge.from);
            for (const Value param : f_.params(block))
                if (is_chosen || varies(f_.argument(edge, param))) mark(values_, param.index());
        }
        for (const Value value : f_.body(block))
            if (diverges || f_.is(value, Op::input) || is_access(f_[value].op) ||
                std::ranges::any_of(f_.fields(value), [&](Value field) { return varies(field); }))
                mark(values_, value.index());
    }

    void walk(bool suspects_all) {
        std::vector<Open> open{{false, 0}};
        for (uint32_t index = 0; index < steps_.size(); ++index) {
            const Open top = open.back();
            switch (const Step& step = steps_[index]; step.kind) {
            case Step::Kind::block: visit(step.edge.from, top.diverges); break;
            case Step::Kind::if_:
                open.push_back({top.diverges || suspects_all || splits(step.edge.from), top.loop});
                break;
            case Step::Kind::guard:
            case Step::Kind::guard_outer: open.push_back({true, top.loop}); break;
            case Step::Kind::loop:
                open.push_back({top.diverges || suspects_all || loops_.contains(index), index});
                break;
            case Step::Kind::break_:
                if (top.diverges) mark(loops_, top.loop);
                break;
            case Step::Kind::end_if:
            case Step::Kind::end_loop: open.pop_back(); break;
            default: break;
            }
        }
        has_changed_ &= !suspects_all;
    }

    const Function& f_;
    const std::vector<Step> steps_;
    BitSet blocks_, values_, loops_;
    bool has_changed_ = true;
};

}  // namespace

BitSet divergent_blocks(const Function& function) { return Divergence(function).run(); }

}  // namespace terac::analysis
