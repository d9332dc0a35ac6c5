// Kernels and modules: machine programs, with all that a loader must know of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/chip.h"
#include "isa/program.h"

namespace terac::isa {

// The fetch buffers that a kernel's loader binds. All are indexed by byte, except where noted.
namespace buffer {
constexpr uint8_t argument_vectors = 0;  // in units of 16 bytes
constexpr uint8_t global = 1;
constexpr uint8_t text = 2;
constexpr uint8_t arguments = 3;
constexpr uint8_t returns = 160;   // in dwords; needs Services::return_buffer
constexpr uint8_t uncached = 168;  // the global pool again; needs Services::uncached_reads
}  // namespace buffer

// The argument buffer starts with the number of groups, the global size and the local size.
constexpr uint32_t first_argument_offset = 36;
constexpr uint32_t program_alignment = 256;
constexpr uint32_t scratch_element_bytes = 16;

// What a kernel needs that Mesa's OpenCL path does not bind. Scratch is the third such service.
struct Services {
    bool return_buffer = false;
    bool uncached_reads = false;
};

struct Resources {
    uint32_t gprs = 0;
    uint32_t stack_size = 0;     // in entries of four elements
    uint32_t lds_bytes = 0;      // static, a multiple of 4
    uint32_t scratch_bytes = 0;  // per lane, a multiple of 16
    Services services;
};

enum class ArgumentKind : uint8_t { value, global, constant, local };

struct Argument {
    std::string name;  // may be empty
    ArgumentKind kind = ArgumentKind::value;
    uint32_t offset = 0;  // in the argument buffer
    uint32_t size = 0;
    uint32_t alignment = 1;  // of the value, or of what a pointer points to
};

// How a kernel may be launched.
struct Signature {
    std::vector<Argument> arguments;
    uint32_t max_work_group = default_max_work_group;
};

struct Kernel {
    std::string name;
    Program program;
    Resources resources;
    Signature signature;
    Position position;
};

struct Module {
    const Chip* chip = &default_chip();
    // It lies at offset 0 of `.text`, before the kernels, so code holds its offsets as plain literals.
    std::vector<uint8_t> data;
    std::vector<Kernel> kernels;
};

}  // namespace terac::isa
