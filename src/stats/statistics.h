// What a function's code holds and needs, counted without running it.
#pragma once

#include "mc/object.h"
#include "stats/blocks.h"

namespace terac::stats {

struct Statistics {
    isa::Program program;
    isa::Resources resources;
    uint32_t code_bytes = 0;
    uint32_t cf_instructions = 0;
    uint32_t alu_clauses = 0;
    uint32_t alu_groups = 0;
    uint32_t alu_instructions = 0;
    uint32_t literal_slots = 0;
    uint32_t fetch_clauses = 0;
    uint32_t fetches = 0;
    uint32_t exports = 0;
    uint32_t max_work_group = 0;  // as declared, or else the largest that the GPRs allow
    uint32_t wavefronts = 0;      // resident on a SIMD at that size, within its GPRs, LDS and stack
    std::vector<Block> blocks;
    CriticalPaths critical;
};

// Throws if the function is no program.
Statistics statistics_of(const mc::Object& object, const mc::Function& function);

}  // namespace terac::stats
