// What a lowered instruction roughly costs, for passes that run before selection.
#pragma once

#include "ir/function.h"

namespace terac::analysis {

struct Timing {
    uint8_t groups = 1;      // from its operands to its result; it takes as many slots
    bool is_scarce = false;  // it needs slot t, or most of a group where there is none
};

inline Timing timing_of(const ir::Function& function, ir::Value value) {
    using enum ir::Op;
    const auto is_small = [&](unsigned operand) { return function.ones(function.operand(value, operand)) >> 24 == 0; };
    switch (function[value].op) {
    case mul:
    case umulhi: return {1, !is_small(0) || !is_small(1)};
    case smulhi:
    case urecip:
    case recip:
    case sqrt:
    case rsqrt:
    case exp2:
    case log2:
    case sin_turns:
    case cos_turns:
    case sitofp:
    case uitofp: return {1, true};
    case fptosi:
    case fptoui: return {2};
    case load:
    case store: return {function[value].space == ir::Space::local || function[value].space == ir::Space::registers};
    case fneg:
    case fabs:
    case sext:
    case trunc:
    case pack:
    case low:
    case high:
    case param:
    case result:
    case texture:
    case output: return {0};
    default: return {!is_given(function[value].op)};
    }
}

}  // namespace terac::analysis
