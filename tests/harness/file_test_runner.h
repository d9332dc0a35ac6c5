// Runs a file test: a source whose comments say what it must do. docs/testing.md describes them.
#pragma once

#include <string>

namespace terac::harness {

// The chips that a test runs on unless it names others: both wavefront sizes, with and without FMA, and VLIW4.
inline constexpr const char* tested_chips[] = {"cypress", "cayman", "cedar", "redwood", "barts"};

// Returns the first failure as a diagnostic, or nothing. `name` is for messages, and its extension tells the language.
std::string run_file_test(const std::string& name, const std::string& text);

}  // namespace terac::harness
