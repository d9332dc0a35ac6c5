// The order in which each block will be rebuilt. It keeps every dependence, and the members of a bundle side by side.
//
// A bundle is scheduled tentatively, by one sweep from its last member back to its first that marks all that the
// members need. If that takes in a member, the bundle is cancelled. Otherwise what is marked goes before the bundle and
// the rest after it. The sweep changes nothing but its marks, and no member leads it, so cancelling has nothing to
// undo.
#pragma once

#include "vectorize/slp/footprints.h"

namespace terac::vectorize::slp {

class Schedule {
public:
    enum class Verdict : uint8_t { bundled, dependent, too_far };

    Schedule(const ir::Function& kernel, const Footprints& footprints);

    // The footprints are those of this block.
    void enter(ir::Block block);
    // The members are in the block's body, and in no bundle yet.
    Verdict try_bundle(ir::Values members);

    // Places are numbered as the instructions were, and none leaves its block.
    ir::Value at(ir::Value place) const { return order_[place]; }

private:
    struct Node {
        ir::Value place;
        ir::Value leader;        // one instruction of its bundle, or itself
        uint32_t member_in = 0;  // the last attempt in which it was a member
        uint32_t needed_in = 0;  // on a leader: the last in which a member needed it
    };

    bool is_member(ir::Value inst) const { return nodes_[inst].member_in == attempt_; }
    bool is_needed(ir::Value inst) const { return nodes_[nodes_[inst].leader].needed_in == attempt_; }
    void need(ir::Value inst) { nodes_[nodes_[inst].leader].needed_in = attempt_; }
    bool precedes_needed_access(ir::Value inst) const;
    void need_inputs(ir::Value inst);
    bool mark_needed(ir::Value first, ir::Value end);
    void commit(ir::Values members, ir::Value first, ir::Value end);

    const ir::Function& kernel_;
    const Footprints& footprints_;
    IdVector<ir::Value, ir::Value> order_;
    IdVector<ir::Value, Node> nodes_;
    uint32_t attempt_ = 0;
    size_t steps_left_ = 0;
    std::vector<const Footprint*> needed_accesses_;
    std::vector<ir::Value> displaced_;
};

// Why a bundle was cancelled.
std::string_view reason(Schedule::Verdict verdict);

}  // namespace terac::vectorize::slp
