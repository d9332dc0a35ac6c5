// What the operations of shaders and images give, for the interpreter.
#pragma once

#include "ir/poison.h"
#include "ir/texture.h"
#include "support/sampling.h"

namespace terac::ir {

Datum evaluate_dot(Product product, std::span<const Datum> operands);
Vec4 evaluate_cube(std::span<const Datum> direction);

// The first four operands of a texture instruction in each pixel of a quad; undefined for one that is elsewhere.
using QuadOperands = std::array<Vec4, 4>;

Vec4 to_vec4(std::span<const Datum> words);
Vec4 evaluate_derivative(TextureOp op, const QuadOperands& quad);
Vec4 evaluate_texture(const Texture& texture, const Image& image, const SamplerState& sampler,
                      std::span<const Datum> operands, const QuadOperands& quad);

}  // namespace terac::ir
