// Random choices that are the same on every host, which those of <random>'s distributions are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "support/bits.h"

namespace terac::harness {

class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    // splitmix64
    uint64_t bits() {
        uint64_t z = state_ += 0x9E3779B97F4A7C15;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
        z = (z ^ z >> 27) * 0x94D049BB133111EB;
        return z ^ z >> 31;
    }

    uint32_t below(size_t bound) { return static_cast<uint32_t>(bits() % bound); }
    uint32_t between(uint32_t least, uint32_t most) { return least + below(most - least + 1); }
    bool one_in(uint32_t times) { return below(times) == 0; }

    template <class T>
    T among(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    // A number of that width, most often one at which arithmetic changes its behaviour.
    uint64_t edgy(unsigned width) {
        const uint64_t power = uint64_t{1} << below(width), top = uint64_t{1} << (width - 1);
        return among<uint64_t>({below(3), below(70), 0 - uint64_t{below(4)}, power, power - 1, 0 - power,
                                top - below(2), bits() & (power - 1), bits(), bits()}) &
               low_mask(width);
    }

private:
    uint64_t state_;
};

// The seed of a part, from that of the whole.
inline uint64_t derive(uint64_t seed, uint64_t part) { return Random(Random(seed).bits() + part).bits(); }

}  // namespace terac::harness
