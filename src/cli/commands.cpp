// The subcommands that turn one form of a program into another, and `check`.
#include "cli/commands.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "cli/gsh_output.h"
#include "mc/check.h"
#include "mc/disassembler.h"
#include "mc/elf.h"
#include "mc/gfd.h"
#include "mc/syntax.h"
#include "support/files.h"
#include "support/text.h"

namespace terac::cli {
namespace {

FileType file_type_of(const Options& options, std::string_view path) {
    const auto named = [&](auto... extensions) { return (path.ends_with(extensions) || ...); };
    if (options.file_type) return *options.file_type;
    if (!options.array_name.empty() || named(".h", ".c", ".inc")) return FileType::c_array;
    if (named(".s", ".asm")) return FileType::listing;
    return named(".tir") ? FileType::tir : named(".gsh") ? FileType::gsh : FileType::object;
}

bool is_for_wii_u(FileType type) { return type == FileType::gsh || type == FileType::c_array; }

// As with llc, the output of IN.ll is IN.o or IN.s, and that of standard input is standard output.
std::string output_path(const Options& options, FileType type) {
    const std::string& input = options.operands[0];
    if (!options.output.empty()) return options.output;
    if (input == "-" || type == FileType::tir) return "-";
    const size_t dot = input.find_last_of("./");
    return concat(input.substr(0, dot != std::string::npos && input[dot] == '.' ? dot : input.size()),
                  type == FileType::object    ? ".o"
                  : type == FileType::gsh     ? ".gsh"
                  : type == FileType::c_array ? ".h"
                                              : ".s");
}

void protect_input(const std::string& input, const std::string& path) {
    std::error_code missing;
    if (path != "-" && std::filesystem::is_regular_file(path, missing) &&
        std::filesystem::equivalent(path, input, missing)) {
        throw UsageError{concat("the output would overwrite the input, '", path, "'")};
    }
}

template <class Contents>
void write_output(const Options& options, const std::string& path, const Contents& contents) {
    protect_input(options.operands[0], path);
    write_file(path, contents);
}

void default_to_wii_u(Options& options) {
    if (!options.chip) options.chip = &mc::wii_u_chip();
}

// Writes the input as an object, a listing or a Wii U shader file.
void translate(Invocation& invocation, const Source& input, InputKind kind, FileType type) {
    Options& options = invocation.options;
    const std::string path = output_path(options, type);
    if (is_for_wii_u(type) && kind != InputKind::object) default_to_wii_u(options);
    const mc::Object object = load_object(invocation, input, kind);
    if (type == FileType::object) write_output(options, path, mc::write_elf(object));
    if (type == FileType::listing) write_output(options, path, mc::disassemble(object));
    if (!is_for_wii_u(type)) return;
    std::vector<ShaderIn> shaders;
    shaders.reserve(object.functions.size());
    for (const mc::Function& function : object.functions) shaders.push_back({object, function});
    if (shaders.empty()) throw Error(object.position, "there is no shader here");
    write_output(options, path, gsh_contents(shaders, options, path, type == FileType::c_array));
}

const mc::Function& only_shader(const mc::Object& object, Stage stage) {
    const auto count = std::ranges::count(object.functions, stage, &mc::Function::stage);
    if (count != 1)
        throw Error(object.position,
                    concat("expected one ", mc::spelling::stage_of(stage), " shader here, not ", count));
    return *std::ranges::find(object.functions, stage, &mc::Function::stage);
}

}  // namespace

void compile_command(Invocation& invocation) {
    const Options& options = invocation.options;
    const Source& input = read_file(invocation.sources, options.operands[0]);
    const FileType type = file_type_of(options, options.output);
    if (type == FileType::tir)
        return write_output(options, output_path(options, type), load_ir_text(invocation, input));
    translate(invocation, input, kind_of(input), type);
}

void assemble_command(Invocation& invocation) {
    const Options& options = invocation.options;
    const Source& input = read_file(invocation.sources, options.operands[0]);
    if (mc::is_elf(input.bytes()) || mc::is_gfd(input.bytes()))
        throw Error(input.whole(), "this is an object, not a listing");
    const FileType type = file_type_of(options, options.output);
    translate(invocation, input, InputKind::listing, is_for_wii_u(type) ? type : FileType::object);
}

void gsh_command(Invocation& invocation) {
    Options& options = invocation.options;
    const std::string& path = options.operands[0];
    if (options.vertex_shader.empty() && options.pixel_shader.empty())
        throw UsageError{"assemble needs --vsh, --psh or both"};
    default_to_wii_u(options);
    std::deque<mc::Object> objects;
    std::vector<ShaderIn> shaders;
    for (const Stage stage : {Stage::vertex, Stage::pixel}) {
        const std::string& input = stage == Stage::vertex ? options.vertex_shader : options.pixel_shader;
        if (input.empty()) continue;
        protect_input(input, path);
        // One file may hold both, and standard input can be read only once.
        if (objects.empty() || input != options.vertex_shader) {
            const Source& source = read_file(invocation.sources, input);
            objects.push_back(load_object(invocation, source, kind_of(source), stage));
        }
        shaders.push_back({objects.back(), only_shader(objects.back(), stage)});
    }
    write_file(path, gsh_contents(shaders, options, path, file_type_of(options, path) == FileType::c_array));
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

}  // namespace terac::cli
