// The subcommands that turn one form of a program into another, and `check`.
#include "driver/commands.h"

#include <filesystem>

#include "driver/files.h"
#include "mc/check.h"
#include "mc/disassembler.h"
#include "mc/elf.h"
#include "support/text.h"

namespace terac::driver {
namespace {

FileType file_type_of(const Options& options) {
    if (options.file_type) return *options.file_type;
    if (options.output.ends_with(".s") || options.output.ends_with(".asm")) return FileType::listing;
    return options.output.ends_with(".tir") ? FileType::tir : FileType::object;
}

// As with llc, the output of IN.ll is IN.o or IN.s, and that of standard input is standard output.
std::string output_path(const Options& options, FileType type) {
    const std::string& input = options.operands[0];
    if (!options.output.empty()) return options.output;
    if (input == "-" || type == FileType::tir) return "-";
    const size_t dot = input.find_last_of("./");
    return concat(input.substr(0, dot != std::string::npos && input[dot] == '.' ? dot : input.size()),
                  type == FileType::object ? ".o" : ".s");
}

template <class Contents>
void write_output(const Options& options, const std::string& path, const Contents& contents) {
    std::error_code missing;
    if (path != "-" && std::filesystem::is_regular_file(path, missing) &&
        std::filesystem::equivalent(path, options.operands[0], missing)) {
        throw UsageError{concat("the output would overwrite the input, '", path, "'")};
    }
    write_file(path, contents);
}

}  // namespace

void compile_command(Invocation& invocation) {
    const Options& options = invocation.options;
    const Source& input = read_file(invocation.sources, options.operands[0]);
    const FileType type = file_type_of(options);
    const std::string path = output_path(options, type);
    if (type == FileType::tir) return write_output(options, path, load_ir_text(invocation, input));
    const mc::Object object = load_object(invocation, input, kind_of(input));
    if (type == FileType::object) write_output(options, path, mc::write_elf(object));
    if (type == FileType::listing) write_output(options, path, mc::disassemble(object));
}

void assemble_command(Invocation& invocation) {
    const Options& options = invocation.options;
    const Source& input = read_file(invocation.sources, options.operands[0]);
    if (mc::is_elf(input.bytes())) throw Error(input.whole(), "this is an object, not a listing");
    const mc::Object object = load_object(invocation, input, InputKind::listing);
    write_output(options, output_path(options, FileType::object), mc::write_elf(object));
}

void disassemble_command(Invocation& invocation) {
    const Options& options = invocation.options;
    const mc::Object object = load_object(invocation, options.operands[0]);
    write_output(options, options.output.empty() ? "-" : options.output, mc::disassemble(object));
}

void check_command(Invocation& invocation) {
    const Source& input = read_file(invocation.sources, invocation.options.operands[0]);
    const InputKind kind = kind_of(input);
    const mc::Object object = load_object(invocation, input, kind);
    // Any other input has been checked on its way here, with its own lines to point at.
    if (kind == InputKind::object) invocation.report(mc::check(object));
}

}  // namespace terac::driver
