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

ir::Module read_text(const Source& source) {
    TextParser parser(source);
    ir::Module module = ModuleTranslator(parser).run();
    if (module.functions.empty())
        throw Error(source.whole(), "this module defines no kernel",
                    "a kernel has the calling convention amdgpu_kernel, which OpenCL C's 'kernel' gives it");
    return module;
}

}  // namespace terac::llvm
