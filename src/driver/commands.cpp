#include "driver/commands.h"

#include "driver/files.h"
#include "mc/elf.h"

namespace terac::driver {

void compile_command(Invocation& invocation) {
    write_file(invocation.options.output, mc::write_elf(load_object(invocation, invocation.options.operands[0])));
}

}  // namespace terac::driver
