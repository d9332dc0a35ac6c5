// Lowers a kernel's calling convention and memory. Afterwards there are no pointers, and every access is one that the
// hardware has:
//
//   global, table, argument   loads of 1 or 2 bytes or up to 4 words, with an offset that cannot wrap
//   rat                       stores of 1, 2 or 4 words, and atomics
//   local                     accesses of 1 or 2 bytes or 1 or 2 words, and atomics, without an offset
//   registers, scratch        accesses of one word or of a whole row
#pragma once

#include "lower/layout.h"

namespace terac::lower {

// The memory that a lowered kernel was given.
struct Frame {
    uint32_t lds_bytes = 0;
    uint32_t register_rows = 0;
    uint32_t scratch_rows = 0;
};

struct MemoryTarget {
    const isa::Chip& chip;
    uint32_t max_gprs;
    const ir::Module& module;
    const Tables& tables;
    const Arguments& arguments;
};

// The kernel is reducible and has no calls.
ir::Function lower_memory(const ir::Function& kernel, const MemoryTarget& target, Frame& frame);

}  // namespace terac::lower
