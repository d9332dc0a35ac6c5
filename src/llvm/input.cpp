#include "llvm/input.h"

#include <charconv>

#include "llvm/intrinsics.h"

namespace terac::llvm {

// The base type sees through a typedef, and may come before or after the other.
void Prototype::Parameter::note_source_type(std::string_view text) {
    if (opaque_kind(source_type, {}) == Opaque::none) source_type = text;
}

void Prototype::note_attribute(std::string_view key, std::string_view value) {
    if (key == "target-cpu") chip = value;
    if (key == "amdgpu-flat-work-group-size")
        std::from_chars(value.data() + (value.find(',') + 1), value.data() + value.size(), max_work_group);
}

void require_private_alloca(uint64_t address_space, Position at) {
    if (address_space != static_cast<uint64_t>(AddressSpace::private_))
        throw Error(at, "an alloca for r600 must be in addrspace(5)");
}

}  // namespace terac::llvm
