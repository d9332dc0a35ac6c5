// The top level of LLVM's text: the list of its definitions, function headers and variables.
#include "llvm/text_lines.h"
#include "llvm/text_parser.h"
#include "support/text.h"

namespace terac::llvm {
namespace {

using Role = Global::Role;
using Linkage = Global::Linkage;

constexpr auto conventions = keywords<Role>({
    {"amdgpu_kernel", Role::kernel},
    {"spir_kernel", Role::kernel},
    {"amdgpu_vs", Role::vertex_shader},
    {"amdgpu_gs", Role::other_shader},
    {"amdgpu_ps", Role::pixel_shader},
    {"amdgpu_cs", Role::other_shader},
});

constexpr auto linkages = keywords<Linkage>({
    {"private", Linkage::private_},
    {"internal", Linkage::private_},
    {"appending", Linkage::private_},
    {"available_externally", Linkage::available_externally},
    {"linkonce", Linkage::link_once},
    {"linkonce_odr", Linkage::link_once},
    {"weak", Linkage::weak},
    {"weak_odr", Linkage::weak},
    {"common", Linkage::weak},
});

constexpr auto variable_roles = keywords<Role>({
    {"global", Role::variable},
    {"constant", Role::constant},
    {"alias", Role::alias},
    {"ifunc", Role::alias},
});

}  // namespace

TextParser::TextParser(const Source& text, Types& shared_types) : Input(text, shared_types), in_(text) {
    while (!in_.at_end()) list_entity();
}

void TextParser::list_entity() {
    if (in_.accept("define")) return list_function(true);
    if (in_.accept("declare")) return list_function(false);
    if (in_.accept('@')) return list_variable();
    if (in_.accept('!')) {
        const std::string_view name = in_.name();
        in_.expect('=');
        metadata_[name] = in_.at();
        if (name == "llvm.dbg.cu") in_.source().attach(make_line_table(in_.source()));
    } else if (in_.accept("attributes")) {
        in_.expect('#');
        const std::string_view name = in_.name();
        in_.expect('=');
        attribute_groups_[name] = in_.at();
    } else if (in_.accept('%')) {
        const std::string_view name = in_.name();
        in_.expect('=');
        in_.expect("type");
        named_types_[name] = {in_.at()};
    } else if (in_.accept("target")) {
        if (in_.accept("triple")) {
            in_.expect('=');
            triple_position = in_.position();
            triple = in_.string();
            return;
        }
    } else if (!in_.accept("source_filename") && !in_.accept("uselistorder") && !in_.accept("uselistorder_bb") &&
               in_.peek() != '$' && in_.peek() != '^') {
        in_.expected("a definition or a declaration");
    }
    in_.skip_line();
}

void TextParser::list_function(bool is_defined) {
    Global function{.is_defined = is_defined};
    while (in_.accept('!')) in_.name();  // a declaration's attachments come first
    Extent extent{in_.at()};
    if (const Linkage* linkage = linkages.find(in_.peek_word())) function.linkage = *linkage;
    for (std::string_view word; !(word = in_.peek_word()).empty(); in_.skip(word))
        if (const Role* role = conventions.find(word)) function.role = *role;
    in_.skip_to("([{\";@");
    function.position = in_.position();
    in_.expect('@');
    const std::string_view name = in_.name();
    if (in_.peek() != '(') in_.expected("'('");
    if (is_defined) {
        // The body is the first brace that does not open a metadata node.
        while (in_.peek() != '{' || in_.at()[-1] == '!') {
            if (in_.peek() == '(' || in_.peek() == '{') {
                in_.skip_group();
            } else if (!in_.accept('!') && !in_.accept('#') && !in_.accept('=')) {
                if (in_.peek() != '"' && !is_word_letter(in_.peek())) in_.expected("'{'");
                in_.name();
            }
        }
        extent.body = in_.at();
        in_.skip_group();
    } else {
        in_.skip_line();
    }
    add_global(name, function, extent);
}

void TextParser::list_variable() {
    Global variable{.position = in_.position() - 1, .is_defined = true};
    const std::string_view name = in_.name();
    in_.expect('=');
    if (const Linkage* linkage = linkages.find(in_.peek_word())) variable.linkage = *linkage;
    const Role* role = nullptr;
    while (role == nullptr) {
        if (in_.accept("addrspace")) variable.address_space = parse_address_space();
        const std::string_view word = in_.peek_word();
        if (word.empty()) in_.expected("'global' or 'constant'");
        in_.skip(word);
        if (in_.peek() == '(') in_.skip_group();
        if (word == "external" || word == "extern_weak") variable.is_defined = false;
        role = variable_roles.find(word);
    }
    variable.role = *role;
    const Extent extent{in_.at()};
    in_.skip_line();
    add_global(name, variable, extent);
}

void TextParser::add_global(std::string_view name, Global global, Extent extent) {
    global.name = name.find('\\') == std::string_view::npos ? name : keep(unescape(name));
    extent.end = in_.at();
    GlobalId& id = global_names_[name];
    if (id) throw Error(global.position, concat("'@", name, "' is defined twice"));
    id = globals.add(global);
    extents_.add(extent);
}

Prototype TextParser::read_prototype(GlobalId function) {
    in_.move_to(extents_[function].start);
    Prototype prototype = parse_header();
    if ((globals[function].role == Role::kernel || globals[function].is_shader()) && globals[function].is_defined)
        parse_kernel_attributes(extents_[function], prototype);
    return prototype;
}

Prototype TextParser::parse_header() {
    skip_to_type();
    Prototype prototype{parse_type()};
    in_.expect('@');
    in_.name();
    in_.expect('(');
    while (!in_.accept(')')) {
        if (!prototype.parameters.empty()) in_.expect(',');
        if (in_.accept("...")) {
            prototype.is_variadic = true;
        } else if (in_.accept("metadata")) {
            prototype.parameters.push_back({Types::void_});
        } else {
            prototype.parameters.push_back({parse_type(), parse_attributes(), in_.accept('%') ? in_.name() : ""});
        }
    }
    return prototype;
}

const char* TextParser::find_definition(NameTable<const char*>& definitions) {
    const Position position = in_.position() - 1;
    const std::string_view name = in_.name();
    const char* const definition = definitions[name];
    if (definition == nullptr) throw Error(position, concat('\'', name.data()[-1], name, "' is not defined"));
    return definition;
}

void TextParser::parse_kernel_attributes(const Extent& extent, Prototype& prototype) {
    const auto visit = [&](NameTable<const char*>& definitions, const auto& parse) {
        const char* const definition = find_definition(definitions);
        const char* const next = in_.at();
        in_.move_to(definition);
        parse();
        in_.move_to(next);
    };
    const auto parse_group = [&] {
        for (in_.expect('{'); !in_.accept('}');) parse_attribute(prototype);
    };
    const auto parse_size = [&] {
        in_.expect('!');
        for (uint32_t& size : prototype.required_size) {
            in_.expect(&size == prototype.required_size.data() ? '{' : ',');
            in_.expect("i32");
            size = static_cast<uint32_t>(in_.number());
        }
    };
    const auto parse_strings = [&](bool are_types) {
        in_.expect('!');
        visit(metadata_, [&] {
            in_.expect('!');
            in_.expect('{');
            for (Prototype::Parameter& parameter : prototype.parameters) {
                if (!in_.accept('!')) break;
                if (are_types) {
                    parameter.note_source_type(in_.name());
                } else {
                    parameter.access = in_.name();
                }
                in_.accept(',');
            }
        });
    };
    while (in_.at() < extent.body) {
        if (in_.accept('#')) {
            visit(attribute_groups_, parse_group);
        } else if (!in_.accept('!')) {
            parse_attribute(prototype);
        } else if (in_.accept("kernel_arg_type") || in_.accept("kernel_arg_base_type")) {
            parse_strings(true);
        } else if (in_.accept("kernel_arg_access_qual")) {
            parse_strings(false);
        } else if (!in_.accept("reqd_work_group_size")) {
            if (is_digit(in_.peek())) find_definition(metadata_);
        } else {
            in_.expect('!');
            visit(metadata_, parse_size);
        }
    }
}

void TextParser::parse_attribute(Prototype& prototype) {
    if (in_.peek() == '(' || in_.peek() == '{') return in_.skip_group();
    const std::string_view key = in_.name();
    prototype.note_attribute(key, in_.accept('=') ? in_.name() : "");
}

TypeId TextParser::read_type(GlobalId variable) {
    in_.move_to(extents_[variable].start);
    return parse_type();
}

Definition TextParser::read_variable(GlobalId variable, Body& body) {
    body_ = &body;
    Definition definition{read_type(variable)};
    definition.initial = parse_constant(definition.type);
    while (in_.accept(',')) {
        if (in_.accept("align")) {
            definition.alignment = parse_alignment();
        } else {
            in_.skip_to("([{\";,\r\n");
        }
    }
    return definition;
}

}  // namespace terac::llvm
