#include "sim/loader.h"

#include "mc/decoder.h"
#include "support/text.h"

namespace terac::sim {

Executable load_kernel(const mc::Object& object, const mc::Function& function) {
    const bool from_llc = !mc::declares_services(function.config) && function.interface.outputs.empty();
    Executable executable{.chip = object.chip,
                          .kernel = {.name = function.name,
                                     .resources = mc::resources_of(function.config),
                                     .signature = function.signature.value_or(isa::Signature{}),
                                     .position = object.position,
                                     .stage = function.stage,
                                     .interface = function.interface},
                          .text = from_llc ? mc::relocated_text(object) : object.text,
                          .positions = function.positions,
                          .lenient = from_llc};
    try {
        const mc::ByteView code = mc::ByteView(executable.text).subspan(function.offset, function.size);
        executable.kernel.program = mc::decode(code, *object.chip);
    } catch (const Error& error) {
        throw Error(object.position, concat('\'', function.name, "' is no valid program: ", error.what()));
    }
    return executable;
}

}  // namespace terac::sim
