#include "driver/front_end.h"

#include "ir/parser.h"
#include "llvm/reader.h"

namespace terac::driver {
namespace {

bool is_llvm(const Source& input) {
    if (input.bytes().starts_with("BC\xC0\xDE"))
        throw Error(input.whole(), "LLVM bitcode is not supported", "give clang -S, or convert the file with llvm-dis");
    return input.name().ends_with(".ll") || (!input.name().ends_with(".tir") && llvm::is_text(input));
}

}  // namespace

ir::Module read_module(std::span<const Source* const> inputs) {
    for (const Source* input : inputs) {
        if (is_llvm(*input)) continue;
        if (inputs.size() == 1) return ir::parse(*input);
        throw Error(input->whole(), "this is not LLVM IR, and only that can be linked with other inputs",
                    "terac's own IR is a whole program in one file; compile it by itself");
    }
    return llvm::read(inputs);
}

}  // namespace terac::driver
