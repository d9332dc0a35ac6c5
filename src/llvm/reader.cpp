#include "llvm/reader.h"

#include "llvm/module_translator.h"
#include "llvm/text_parser.h"

namespace terac::llvm {

ir::Module read_text(const Source& source) {
    TextParser parser(source);
    return ModuleTranslator(parser).run();
}

}  // namespace terac::llvm
