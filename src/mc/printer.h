// Machine programs as listings.
#pragma once

#include <string>

#include "isa/program.h"

namespace terac::mc {

// Appends a listing that shows every field, so that the assembler reads it back as the same program.
void print_program(std::string& out, const isa::Program& program, const isa::Chip& chip);

}  // namespace terac::mc
