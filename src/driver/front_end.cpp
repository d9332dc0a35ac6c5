#include "driver/front_end.h"

#include "ir/parser.h"
#include "llvm/reader.h"

namespace terac::driver {

ir::Module read_module(std::span<const Source* const> inputs) {
    if (inputs.size() > 1) throw Error(inputs[1]->whole(), "several inputs cannot be linked");
    const Source& input = *inputs[0];
    if (input.bytes().starts_with("BC\xC0\xDE"))
        throw Error(input.whole(), "LLVM bitcode is not supported", "give clang -S, or convert the file with llvm-dis");
    const bool is_llvm = input.name().ends_with(".ll") || (!input.name().ends_with(".tir") && llvm::is_text(input));
    return is_llvm ? llvm::read_text(input) : ir::parse(input);
}

}  // namespace terac::driver
