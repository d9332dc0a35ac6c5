// Packs each block into groups and clauses, top-down by critical path. Slots, channels, forwarding, bank swizzles,
// literals and clause cuts are chosen together, and every variable leaves with one channel.
//
// Fetches keep their places in the scheduler's order. Around them, any instruction may go early to fill a slot, as long
// as the live values stay within `budget`, or within what the scheduler's order needs anyway.
#pragma once

#include "codegen/packed.h"

namespace terac::codegen {

Packed pack(Function& function, const Liveness& liveness, const isa::Chip& chip, int budget);

// For -O0: fills each group with the next instructions as they come, and needs no graph.
Packed pack_in_order(Function& function, const isa::Chip& chip);

// What both start from: an empty program with room for the function.
Packed reserve_packed(const Function& function);

}  // namespace terac::codegen
