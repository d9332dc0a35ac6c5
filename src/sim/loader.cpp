#include "sim/loader.h"

namespace terac::sim {

Executable load_kernel(const mc::Object& object, const mc::Function& function) {
    const bool from_llc = !mc::declares_services(function.config) && function.interface.outputs.empty();
    mc::Object loaded{
        .chip = object.chip, .text = from_llc ? mc::relocated_text(object) : object.text, .position = object.position};
    isa::Program program = mc::decode_function(loaded, function);
    return {.chip = object.chip,
            .kernel = {.name = function.name,
                       .program = std::move(program),
                       .resources = mc::resources_of(function.config),
                       .signature = function.signature.value_or(isa::Signature{}),
                       .position = object.position,
                       .stage = function.stage,
                       .interface = function.interface},
            .text = std::move(loaded.text),
            .positions = function.positions,
            .lenient = from_llc};
}

}  // namespace terac::sim
