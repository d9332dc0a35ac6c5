// csmith's random C, made into a kernel whose one result is a hash of all the program's variables.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "isa/chip.h"

namespace terac::harness {

// Throws std::runtime_error, with the package to install.
void require_csmith();

struct CsmithProgram {
    std::filesystem::path ir;
    uint64_t hash;  // from the same source, built for this host
};

// Nothing if the program, or the making of it, does not soon end on this host.
// `level` is clang's. Whatever is in `cache` is not made again.
// Throws std::runtime_error if csmith or clang fails.
std::optional<CsmithProgram> build_csmith_program(unsigned seed, const isa::Chip& chip, unsigned level,
                                                  const std::filesystem::path& cache);

}  // namespace terac::harness
