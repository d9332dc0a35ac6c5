#include "vectorize/slp/pressure.h"

#include <algorithm>

namespace terac::vectorize::slp {

using namespace ir;

namespace {

// Over fewer instructions the order says nothing, as the scheduler will change it. Over more, no register is worth it.
constexpr uint32_t min_stretch = 32, max_stretch = 2048;
// With 31 GPRs a SIMD holds eight wavefronts, which hide most of a fetch.
constexpr uint32_t ample_words = 4 * 31;

}  // namespace

// A quarter of the registers is left to what passes through the block, and to channels that stay empty.
Pressure::Pressure(const Function& kernel, uint32_t max_gprs)
    : kernel_(kernel), limit_(std::min(3 * max_gprs, ample_words)) {}

void Pressure::enter(Block block) {
    block_ = block;
    live_words_.clear();
}

void Pressure::measure() {
    const IdRange insts(kernel_[block_].first, kernel_.terminator(block_));
    const auto index = [&](Value inst) { return inst.index() - insts[0].index(); };
    const auto words = [&](Value value) { return divide_up(kernel_.type(value).bits(), 32); };
    std::vector<uint32_t> uses_seen(insts.size());
    uint32_t live = 0;
    for (const Value inst : insts) {
        if (kernel_.uses().is_live(inst) && kernel_[inst].op != Op::result)
            for (const VariableUse use : kernel_.variables(inst))
                if (use.variable >= insts[0] && ++uses_seen[index(use.variable)] == kernel_.uses().count(use.variable))
                    live -= words(use.variable);
        if (kernel_.uses().count(inst) != 0) live += words(inst);
        live_words_.push_back(live);
    }
}

std::span<uint32_t> Pressure::along(IdRange<Value> stretch) {
    if (stretch.size() < min_stretch) return {};
    if (live_words_.empty()) measure();
    return std::span(live_words_).subspan(stretch[0].index() - kernel_[block_].first.index(), stretch.size());
}

bool Pressure::admits(IdRange<Value> stretch, uint32_t words) {
    return stretch.size() <= max_stretch &&
           std::ranges::all_of(along(stretch), [&](uint32_t live) { return live + words <= limit_; });
}

void Pressure::hold(IdRange<Value> stretch, uint32_t words) {
    for (uint32_t& live : along(stretch)) live += words;
}

}  // namespace terac::vectorize::slp
