// Gives every variable a GPR, in the channel that the packer chose, and inserts nothing.
//
// A value that lives within one ALU clause gets a clause temporary if one is free, and a result that is only ever
// forwarded is not written at all. Arrays lie above all other registers.
#pragma once

#include <optional>

#include "codegen/packed.h"

namespace terac::codegen {

// Returns the GPRs that the kernel needs, arrays included, or nothing if that would be more than `max_gprs`.
std::optional<uint32_t> number_registers(Packed& packed, const Function& function, const Liveness& liveness,
                                         uint32_t array_rows, uint32_t max_gprs);

}  // namespace terac::codegen
