// Random shaders, for all four generations. Floats are kept to small whole numbers, on which any right code is exact.
#pragma once

#include <cstdint>
#include <string>

namespace terac::harness {

// A file test.
std::string random_shader(uint64_t seed);

}  // namespace terac::harness
