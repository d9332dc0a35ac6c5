// Whole files in and out. The path "-" is standard input or output.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/source.h"

namespace terac {

const Source& read_file(Sources& sources, const std::string& path);

// A file appears whole or not at all: on failure, one that was already there is as it was.
void write_file(const std::string& path, std::string_view bytes);
void write_file(const std::string& path, std::span<const uint8_t> bytes);

}  // namespace terac
