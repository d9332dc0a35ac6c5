// Listings to objects. docs/assembly.md describes the syntax.
#pragma once

#include "mc/check.h"
#include "support/source.h"

namespace terac::mc {

// Assembles for `chip`, or if that is null for the listing's own, and checks the result. Everything wrong with the
// listing goes to `diagnostics`, and the object is of use only if none of it is an error.
Object assemble(const Source& listing, const isa::Chip* chip, Diagnostics& diagnostics);

}  // namespace terac::mc
