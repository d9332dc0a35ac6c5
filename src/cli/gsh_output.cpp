#include "cli/gsh_output.h"

#include <algorithm>

#include "mc/gfd.h"
#include "mc/scanner.h"

namespace terac::cli {
namespace {

// The name that `xxd -i` gives the array of STEM.gsh.
std::string array_name(std::string_view path) {
    std::string_view stem = path == "-" ? "shader" : path.substr(path.find_last_of('/') + 1);
    stem = stem.substr(0, stem.rfind('.'));
    std::string name =
        concat(!stem.empty() && mc::is_digit(stem[0]) ? "__" : "", stem, stem.ends_with(".gsh") ? "" : ".gsh");
    std::ranges::replace_if(name, [](char letter) { return !mc::continues_word(letter); }, '_');
    return name;
}

// In the form of `xxd -i`.
std::string c_array(mc::ByteView bytes, std::string_view name) {
    constexpr size_t per_line = 12;
    constexpr std::string_view digits = "0123456789abcdef";
    std::string out = concat("unsigned char ", name, "[] = {");
    for (size_t i = 0; i < bytes.size(); ++i) {
        append(out,
               i == 0              ? "\n  0x"
               : i % per_line == 0 ? ",\n  0x"
                                   : ", 0x",
               digits[bytes[i] >> 4], digits[bytes[i] & 15]);
    }
    append(out, "\n};\nunsigned int ", name, "_len = ", bytes.size(), ";\n");
    return out;
}

// A header that terac derives must work with the other of its pair, and one mode of the chip holds for both.
void agree_on_mode(std::span<const ShaderIn> pair, std::span<mc::GfdShader> shaders) {
    if (pair.size() != 2 || pair[0].function.stage == pair[1].function.stage) return;
    if (shaders[0].header.mode() == shaders[1].header.mode()) return;
    const size_t index = pair[0].function.interface.uses_constant_file ? 0 : 1;
    const mc::Function &plain = pair[index].function, &other = pair[1 - index].function;
    if (plain.header && other.header) return;
    if (!plain.interface.uniforms.empty()) {
        throw Error(pair[index].object.position,
                    concat("'", plain.name, "' has uniforms outside blocks and '", other.name,
                           "' has blocks, and the Wii U reads only one kind at a time"),
                    "put the uniforms of both shaders in blocks, or of neither");
    }
    if (!plain.header) shaders[index].header.mode() = shaders[1 - index].header.mode();
}

}  // namespace

std::string gsh_contents(std::span<const ShaderIn> shaders, const Options& options, const std::string& path,
                         bool as_array) {
    std::vector<mc::GfdShader> parts;
    for (const auto& [object, function] : shaders) parts.push_back(mc::gfd_shader(object, function));
    agree_on_mode(shaders, parts);
    const mc::Bytes bytes = mc::write_gfd(parts, options.aligned);
    if (!as_array) return {bytes.begin(), bytes.end()};
    return c_array(bytes, options.array_name.empty() ? array_name(path) : options.array_name);
}

}  // namespace terac::cli
