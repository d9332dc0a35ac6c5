// Lowers a shader's calling convention.
#pragma once

#include "isa/chip.h"
#include "lower/layout.h"

namespace terac::lower {

// Gives the inputs their registers and the textures their resources, and chooses where the uniforms lie.
void bind_interface(ir::Signature& shader, const isa::Chip& chip);

// The hardware exports once, with all lanes active, and a killed pixel runs on. So outputs and the kill become
// variables, in allocas, which one last block sends out. The shader has no calls.
ir::Function gather_outputs(const ir::Function& shader);

// After memory is lowered: turns reads of uniforms and of tables at constant places into operands, and refuses what
// only a kernel's loader would provide.
ir::Function settle_reads(const ir::Function& shader, const Tables& tables);

}  // namespace terac::lower
