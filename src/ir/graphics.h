// The rules for the operations of shaders and images.
#pragma once

#include <string>

#include "ir/function.h"

namespace terac::ir {

// What is wrong with an instruction of Shape::graphics, or nothing.
std::string graphics_fault(const Function& function, Value inst);

}  // namespace terac::ir
