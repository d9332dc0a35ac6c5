// Pictures as PNG files.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace terac::launch {

// `pixels` has red, green and blue bytes, row by row from the top. Nothing is compressed.
std::vector<uint8_t> encode_png(uint32_t width, uint32_t height, std::span<const uint8_t> pixels);

}  // namespace terac::launch
