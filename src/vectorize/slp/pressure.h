// An estimate of the words that are live along a block, so that no bundle saves a fetch at the price of a spill or of
// many wavefronts. It counts the block's own values, in their first order, and is made only when a long bundle asks.
#pragma once

#include "ir/function.h"

namespace terac::vectorize::slp {

class Pressure {
public:
    Pressure(const ir::Function& kernel, uint32_t max_gprs);

    void enter(ir::Block block);
    // Whether `words` more can be held all along a stretch of the block's body.
    bool admits(IdRange<ir::Value> stretch, uint32_t words);
    // The stretch has been admitted.
    void hold(IdRange<ir::Value> stretch, uint32_t words);

private:
    void measure();
    std::span<uint32_t> along(IdRange<ir::Value> stretch);

    const ir::Function& kernel_;
    uint32_t limit_;
    ir::Block block_;
    std::vector<uint32_t> live_words_;  // after each instruction of the block; empty until measured
};

}  // namespace terac::vectorize::slp
