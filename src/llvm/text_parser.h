// Parses LLVM's text. One quick pass notes where each global, type, attribute group and metadata node is defined, and a
// definition is parsed only when it is asked for.
#pragma once

#include "llvm/input.h"
#include "llvm/scanner.h"
#include "support/name_table.h"

namespace terac::llvm {

class TextParser final : public Input {
public:
    TextParser(const Source& text, Types& shared_types);

    Prototype read_prototype(GlobalId function) override;
    TypeId read_type(GlobalId variable) override;
    void read_body(GlobalId function, Body& body) override;
    Definition read_variable(GlobalId variable, Body& body) override;

private:
    struct Extent {
        const char* start = nullptr;  // of a function's header, or of a variable's type
        const char* body = nullptr;   // a function's opening brace
        const char* end = nullptr;
    };
    struct NamedType {
        const char* definition = nullptr;
        TypeId type;
    };
    // What a name inside a function stands for.
    struct Local {
        uint32_t number = UINT32_MAX;
        bool is_block = false;
    };
    struct LocalName {
        std::string_view text;
        uint64_t number = UINT64_MAX;  // if the name is one
    };
    struct ForwardUse {
        size_t operand;
        LocalName name;
    };
    class Nested;

    // text_module.cpp
    void list_entity();
    void list_function(bool is_defined);
    void list_variable();
    void add_global(std::string_view name, Global global, Extent extent);
    Prototype parse_header();
    void parse_kernel_attributes(const Extent& extent, Prototype& prototype);
    void parse_attribute(Prototype& prototype);
    const char* find_definition(NameTable<const char*>& definitions);

    // text_values.cpp
    bool at_type() const;
    TypeId parse_type();
    TypeId parse_plain_type();
    bool at_pointer_suffix() const;
    TypeId parse_suffixes(TypeId type);
    TypeId parse_composite_type();
    TypeId parse_structure(bool is_packed);
    TypeId parse_named_type();
    uint64_t parse_address_space();
    uint32_t parse_alignment();
    void skip_to_type();
    Attributes parse_attributes();
    Operand parse_constant(TypeId type);
    Operand parse_typed_constant() { return parse_constant(parse_type()); }
    Operand parse_integer(TypeId type);
    Operand parse_wide_integer(TypeId type);
    Operand parse_float(TypeId type);
    Operand parse_global(TypeId type);
    Operand parse_aggregate(TypeId type);
    Operand parse_string(TypeId type);
    Operand parse_splat(TypeId type);
    Operand parse_expression(TypeId type, Opcode opcode);
    uint32_t store_parts(size_t first_pending);

    // text_body.cpp
    static const Opcode* find_opcode(std::string_view word);
    LocalName parse_local_name();
    Local& local(const LocalName& name);
    void define(LocalName name, Local meaning);
    void resolve_forward_uses();
    void parse_block();
    bool parse_instruction(Instruction& instruction);
    void parse_operands(Instruction& instruction);
    void parse_access(Instruction& instruction);
    void parse_call(Instruction& instruction);
    void parse_phi(Instruction& instruction);
    void parse_switch();
    void parse_trailer(Instruction& instruction);
    uint16_t parse_modifiers();
    uint8_t parse_predicate(Opcode opcode);
    void parse_ordering(Instruction& instruction);
    void parse_local(Operand::Form form, TypeId type);
    void parse_value(TypeId type);
    void parse_values(unsigned count);
    void parse_label();
    bool accept_operand_comma();

    Scanner in_;
    IdVector<GlobalId, Extent> extents_;
    NameTable<GlobalId> global_names_;
    NameTable<NamedType> named_types_;
    NameTable<const char*> attribute_groups_, metadata_;
    unsigned depth_ = 0;

    // Of the definition that is being parsed.
    Body* body_ = nullptr;
    std::vector<Operand> pending_;  // parts of the constants that are still open
    uint32_t parameter_count_ = 0;
    uint64_t next_number_ = 0;
    std::vector<Local> numbered_;
    NameTable<Local> named_;
    std::vector<ForwardUse> forward_uses_;
};

}  // namespace terac::llvm
