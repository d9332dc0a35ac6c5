// Reads piglit's OpenCL program tests as launches.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "launch/launch.h"

namespace terac::harness {

struct PiglitCase {
    std::string name;
    launch::Launch launch;
};

struct PiglitTest {
    std::string name;
    std::filesystem::path program;  // the OpenCL C
    std::vector<std::string> build_options;
    std::vector<std::string> extensions;  // that the device must have
    std::string not_applicable;           // why no chip of this family can run it, if so
    std::vector<PiglitCase> cases;
};

// The `.cl` and `.program_test` files under a folder, sorted.
std::vector<std::filesystem::path> find_piglit_tests(const std::filesystem::path& folder);

// Corrects the few tests that are themselves wrong. Throws std::runtime_error on a form that it does not know.
PiglitTest read_piglit_test(const std::filesystem::path& path);

}  // namespace terac::harness
