// Constructs are kept on a stack, and an edge is *open* from the moment it is taken until its target is placed. A block
// is ready when all its forward edges are taken, and belongs in the innermost construct that holds them all. It needs a
// guard if that construct has other open edges. An edge that leaves a loop breaks, and is taken anew when the loop
// ends.
#include "analysis/structure.h"

#include <algorithm>

namespace terac::analysis {
namespace {

using namespace ir;
using Kind = Step::Kind;

// Within one loop, blocks nest no deeper than this, so that a long row of early exits cannot overflow the stack.
constexpr uint32_t max_if_depth = 20;
// A selector holds its target's loop depth above the block number, so one comparison finds those bound outwards.
constexpr unsigned depth_shift = 23;

class Structurizer {
public:
    Structurizer(const Function& function, const Loops& loops)
        : f_(function), loops_(loops), arrivals_(function.blocks().size()) {
        for (const Block block : f_.blocks())
            arrivals_[block].expected = static_cast<uint32_t>(
                std::ranges::count_if(f_.incoming(block), [&](Edge edge) { return edge.from < block; }));
    }

    std::vector<Step> run() && {
        open(Construct::function);
        place(entry_block);
        while (!stack_.empty()) {
            std::vector<Block>& ready = stack_.back().ready;
            if (ready.empty()) {
                close();
            } else {
                const Block block = ready.back();
                ready.pop_back();
                place(block);
            }
        }
        return std::move(steps_);
    }

private:
    using StepIndex = size_t;

    struct Construct {
        enum Type : uint8_t { function, loop, then, arm };

        Type type;
        Block block;  // a loop's header, or the block whose branch begins a `then`
        uint32_t first_taken, open_before, if_depth;
        std::vector<Block> ready = {};
    };
    struct Taken {
        StepIndex step;
        uint32_t time;
    };
    struct Arrivals {
        uint32_t expected = 0, count = 0, first_time = 0;
        bool is_placed = false;
    };
    struct OpenLoop {
        Block header;
        std::vector<StepIndex> exits = {};
    };

    Block current_loop() const { return open_loops_.empty() ? Block{} : open_loops_.back().header; }
    bool leaves_loop(Edge edge) const { return current_loop() && !loops_.contains(current_loop(), f_.target(edge)); }

    uint32_t selector_of(Block target, bool is_backward) const {
        const uint32_t depth = loops_.depth(target) - (f_[target].is_header && !is_backward ? 1 : 0);
        return depth << depth_shift | target.index();
    }
    void set_selector(StepIndex index) {
        const Edge edge = steps_[index].edge;
        const Block target = f_.target(edge);
        steps_[index].selector = target ? selector_of(target, target <= edge.from) : 0;
    }

    void open(Construct::Type type, Block block = {}) {
        const uint32_t depth = type <= Construct::loop ? 0 : stack_.back().if_depth + 1;
        stack_.push_back({type, block, time_, open_count_, depth});
    }

    void place(Block block) {
        if (open_count_ - stack_.back().open_before > arrivals_[block].expected) return place_guarded(block);
        open_count_ -= arrivals_[block].expected;
        place_here(block);
    }

    void place_guarded(Block block) {
        for (; !unmarked_.empty() && unmarked_.back().time >= stack_.back().first_taken; unmarked_.pop_back()) {
            const Block target = f_.target(steps_[unmarked_.back().step].edge);
            if (!target || target == current_loop() || !arrivals_[target].is_placed)
                set_selector(unmarked_.back().step);
        }
        steps_.push_back({Kind::guard, {}, selector_of(block, false)});
        open_count_ -= arrivals_[block].expected;
        open(Construct::arm);
        place_here(block);
    }

    void place_here(Block block) {
        arrivals_[block].is_placed = true;
        if (f_[block].is_header) {
            steps_.push_back({Kind::loop});
            open(Construct::loop, block);
            open_loops_.push_back({block});
        }
        steps_.push_back({Kind::block, {block}});
        if (f_.successors(block).size() < 2) return take({block, 0});
        for (const uint32_t side : {0, 1}) {
            if (!leaves_loop({block, side})) continue;
            steps_.push_back({Kind::if_, {block, side}});
            open_loops_.back().exits.push_back(steps_.size());
            steps_.insert(steps_.end(), {{Kind::edge, {block, side}}, {Kind::break_}, {Kind::end_if}});
            return take({block, 1 - side});
        }
        steps_.push_back({Kind::if_, {block, 0}});
        open(Construct::then, block);
        take({block, 0});
    }

    void take(Edge edge) {
        steps_.push_back({Kind::edge, edge});
        arrive(steps_.size() - 1);
    }

    void arrive(StepIndex step) {
        const uint32_t time = time_++;
        ++open_count_;
        unmarked_.push_back({step, time});
        const Block target = f_.target(steps_[step].edge);
        if (!target || target == current_loop()) return;
        Arrivals& arrivals = arrivals_[target];
        if (arrivals.count++ == 0) arrivals.first_time = time;
        if (arrivals.count < arrivals.expected) return;
        const auto holds_all = [&](const Construct& construct) {
            return construct.first_taken <= arrivals.first_time && construct.if_depth <= max_if_depth;
        };
        std::find_if(stack_.rbegin(), stack_.rend(), holds_all)->ready.push_back(target);
    }

    void close() {
        const Construct construct = std::move(stack_.back());
        stack_.pop_back();
        switch (construct.type) {
        case Construct::function: break;
        case Construct::loop: close_loop(construct); break;
        case Construct::then:
            steps_.push_back({Kind::else_});
            open(Construct::arm);
            take({construct.block, 1});
            break;
        case Construct::arm: steps_.push_back({Kind::end_if}); break;
        }
    }

    void close_loop(const Construct& loop) {
        steps_.push_back({Kind::end_loop});
        open_count_ = loop.open_before;
        while (!unmarked_.empty() && unmarked_.back().time >= loop.first_taken) unmarked_.pop_back();
        const std::vector<StepIndex> exits = std::move(open_loops_.back().exits);
        open_loops_.pop_back();

        // Some exit stays in the loop around this one, or this one would not be part of it.
        if (std::ranges::any_of(exits, [&](StepIndex exit) { return leaves_loop(steps_[exit].edge); })) {
            for (const StepIndex exit : exits) set_selector(exit);
            steps_.push_back({Kind::guard_outer, {}, loops_.depth(current_loop()) << depth_shift});
            steps_.insert(steps_.end(), {{Kind::break_}, {Kind::end_if}});
        }
        for (const StepIndex exit : exits) {
            if (leaves_loop(steps_[exit].edge)) {
                open_loops_.back().exits.push_back(exit);
            } else {
                arrive(exit);
            }
        }
    }

    const Function& f_;
    const Loops& loops_;
    std::vector<Step> steps_;
    std::vector<Construct> stack_;
    std::vector<OpenLoop> open_loops_;
    IdVector<Block, Arrivals> arrivals_;
    std::vector<Taken> unmarked_;  // edges that no guard has asked a selector of
    uint32_t time_ = 0;            // counts the edges taken
    uint32_t open_count_ = 0;
};

}  // namespace

std::vector<Step> structurize(const Function& function, const Loops& loops) {
    const Signature& signature = function.signature;
    if (function.blocks().size() > 1U << depth_shift)
        throw Error(signature.position, "'" + signature.name + "' has too many blocks");
    return Structurizer(function, loops).run();
}

}  // namespace terac::analysis
