// Shaders for the Wii U, as a .gsh file or as a C array of its bytes.
#pragma once

#include <span>
#include <string>

#include "cli/options.h"
#include "mc/object.h"

namespace terac::cli {

// A shader, and the object that holds it.
struct ShaderIn {
    const mc::Object& object;
    const mc::Function& function;
};

// The file's contents, which are C if `as_array`. `path` names the array, unless the options do.
std::string gsh_contents(std::span<const ShaderIn> shaders, const Options& options, const std::string& path,
                         bool as_array);

}  // namespace terac::cli
