#include "driver/commands.h"

#include "driver/files.h"
#include "mc/check.h"
#include "mc/elf.h"

namespace terac::driver {

void compile_command(Invocation& invocation) {
    write_file(invocation.options.output, mc::write_elf(load_object(invocation, invocation.options.operands[0])));
}

void check_command(Invocation& invocation) {
    const Source& input = read_file(invocation.sources, invocation.options.operands[0]);
    const InputKind kind = kind_of(input);
    const mc::Object object = load_object(invocation, input, kind);
    // Any other input has been checked on its way here, with its own lines to point at.
    if (kind == InputKind::object) invocation.report(mc::check(object));
}

}  // namespace terac::driver
