// The loop vectorizer's cost model: it picks the factor, the remainder, and what sinks into predicated blocks.
#pragma once

#include "analysis/uniformity.h"
#include "vectorize/loop_plan.h"
#include "vectorize/loops.h"

namespace terac::vectorize {

// Completes the plan, and says in a remark what was chosen. `room` is how many instructions the kernel may still gain,
// and is charged for them. The factor stays 1 if no other pays.
void choose_factor(LoopPlan& plan, const LoopTarget& target, const analysis::Uniformity& uniformity, uint32_t& room,
                   Remarks& remarks);

}  // namespace terac::vectorize
