// Random kernels whose results are fully defined, so that any two right ways to run one agree bit for bit.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace terac::harness {

// For `make fuzz`, the seeds from here on give shaders.
inline constexpr uint64_t first_shader_seed = 1'000'000'000;

// Each part of a program draws from a seed of its own, so leaving one out hardly changes the others.
struct Recipe {
    enum class Edit : uint8_t { omit, unwrap };  // the second keeps only the statements inside a construct

    uint64_t seed = 0;
    std::map<uint64_t, Edit> edits;  // by part
    bool is_shader = false;          // which has no parts
};

struct RandomProgram {
    std::string text;             // a file test: .tir, with its chip, flags and launch in comments
    std::vector<uint64_t> parts;  // each before those inside it
};

RandomProgram random_program(const Recipe& recipe);

}  // namespace terac::harness
