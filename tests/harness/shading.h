// Runs a shader on seeded inputs, uniforms and textures, in the interpreter and in the simulator.
#pragma once

#include "ir/module.h"
#include "mc/object.h"
#include "sim/simulator.h"

namespace terac::harness {

// A chip of each generation, and those with errata or conventions of their own.
inline constexpr std::string_view shader_chips[] = {"r600", "rv670", "latte", "rv770", "cypress", "cayman"};

// Seeded uniforms and textures for all that the interface declares, and 64 vertices or pixels.
std::pair<shader::Bindings, shader::Batch> random_inputs(Stage stage, const shader::Interface& interface);

class Shading {
public:
    Shading(const ir::Module& module, ir::FunctionId shader);

    // Throws an Error unless the object's shader of the same name gives every value that the interpreter defines.
    // Floats may differ by `tolerance`, as a share of their size or of 1.
    sim::Counts require_agreement(const mc::Object& object, float tolerance) const;
    // For code that declares no interface, such as llc's, and has that of `like`.
    sim::Counts require_agreement(sim::Executable executable, const isa::Kernel& like, float tolerance) const;

private:
    sim::Counts compare(const sim::Executable& executable, float tolerance) const;

    ir::Signature signature_;
    shader::Bindings bindings_;
    shader::Batch batch_;
    std::vector<shader::Outcome> wanted_;
};

}  // namespace terac::harness
