#include "driver/front_end.h"

#include "ir/parser.h"

namespace terac::driver {

ir::Module read_module(const Source& input) { return ir::parse(input); }

}  // namespace terac::driver
