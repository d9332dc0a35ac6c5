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
    return ModuleTranslator(parser).run();
}

}  // namespace terac::llvm
