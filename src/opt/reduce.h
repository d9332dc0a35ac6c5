// Makes every cycle a loop, by giving one that can be entered at several blocks a header that dispatches to them.
#pragma once

#include <optional>
#include <vector>

#include "ir/function.h"

namespace terac::opt {

// Nothing is cloned. Values pass from block to block through allocas, which `promote_allocas` then removes. The
// function has no calls. Empty if it is reducible already.
std::optional<ir::Function> make_reducible(const ir::Function& function);

// In the same way, makes one loop of each nest. A nest lists headers: the outermost, then those whose parent it holds.
ir::Function merge_loops(const ir::Function& function, std::vector<std::vector<ir::Block>> nests);

}  // namespace terac::opt
