// The mean that the benchmarks give of their ratios and times.
#pragma once

#include <cmath>

namespace terac::harness {

class GeometricMean {
public:
    // Leaves out what has no logarithm: a failed measurement, or a ratio with a zero on either side.
    void add(double figure) {
        if (!std::isfinite(figure) || figure <= 0) return;
        log_sum_ += std::log(figure);
        ++count_;
    }
    double value() const { return count_ == 0 ? NAN : std::exp(log_sum_ / count_); }
    unsigned count() const { return count_; }

private:
    double log_sum_ = 0;
    unsigned count_ = 0;
};

}  // namespace terac::harness
