#include "llvm/reader.h"

#include "llvm/module_translator.h"
#include "llvm/text_parser.h"

namespace terac::llvm {

bool is_text(const Source& source) {
    Scanner in(source);
    if (in.accept("target")) return in.accept("triple") || in.accept("datalayout");
    return in.accept("source_filename") || in.accept("define") || in.accept("declare") || in.accept("attributes") ||
           in.accept('%') || in.accept('@') || in.accept('!') || in.accept('$');
}

ir::Module read(std::span<const Source* const> sources) {
    Types types;
    std::vector<std::unique_ptr<Input>> inputs;
    for (const Source* source : sources) inputs.push_back(std::make_unique<TextParser>(*source, types));
    Linker linker(types, std::move(inputs));
    ir::Module module = ModuleTranslator(linker).run();
    if (module.functions.empty())
        throw Error(sources[0]->whole(),
                    sources.size() == 1 ? "this module defines no kernel" : "no input defines a kernel",
                    "a kernel has the calling convention amdgpu_kernel, which OpenCL C's 'kernel' gives it");
    return module;
}

}  // namespace terac::llvm
