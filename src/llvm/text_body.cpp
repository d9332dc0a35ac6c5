// The blocks and instructions of a function in LLVM's text.
#include <bit>

#include "llvm/text_parser.h"
#include "support/text.h"

namespace terac::llvm {
namespace {

using Form = Operand::Form;

// clang-format off
constexpr auto opcodes = keywords<Opcode>({
    {"add", Opcode::add},   {"sub", Opcode::sub},   {"mul", Opcode::mul},   {"udiv", Opcode::udiv},
    {"sdiv", Opcode::sdiv}, {"urem", Opcode::urem}, {"srem", Opcode::srem}, {"shl", Opcode::shl},
    {"lshr", Opcode::lshr}, {"ashr", Opcode::ashr}, {"and", Opcode::and_},  {"or", Opcode::or_},
    {"xor", Opcode::xor_},  {"fadd", Opcode::fadd}, {"fsub", Opcode::fsub}, {"fmul", Opcode::fmul},
    {"fdiv", Opcode::fdiv}, {"frem", Opcode::frem}, {"fneg", Opcode::fneg},

    {"trunc", Opcode::trunc},       {"zext", Opcode::zext},         {"sext", Opcode::sext},
    {"fptrunc", Opcode::fptrunc},   {"fpext", Opcode::fpext},       {"fptoui", Opcode::fptoui},
    {"fptosi", Opcode::fptosi},     {"uitofp", Opcode::uitofp},     {"sitofp", Opcode::sitofp},
    {"ptrtoint", Opcode::ptrtoint}, {"inttoptr", Opcode::inttoptr}, {"bitcast", Opcode::bitcast},
    {"addrspacecast", Opcode::addrspacecast},

    {"icmp", Opcode::icmp}, {"fcmp", Opcode::fcmp}, {"select", Opcode::select}, {"freeze", Opcode::freeze},
    {"extractelement", Opcode::extractelement}, {"insertelement", Opcode::insertelement},
    {"extractvalue", Opcode::extractvalue},     {"insertvalue", Opcode::insertvalue},
    {"shufflevector", Opcode::shufflevector},   {"getelementptr", Opcode::getelementptr},

    {"alloca", Opcode::alloca},       {"load", Opcode::load},       {"store", Opcode::store},
    {"atomicrmw", Opcode::atomicrmw}, {"cmpxchg", Opcode::cmpxchg}, {"fence", Opcode::fence},

    {"call", Opcode::call}, {"tail", Opcode::call}, {"musttail", Opcode::call}, {"notail", Opcode::call},
    {"phi", Opcode::phi},   {"ret", Opcode::ret},   {"br", Opcode::br},         {"switch", Opcode::switch_},
    {"unreachable", Opcode::unreachable},
});

// Those that are 0 promise something of which terac makes no use.
constexpr auto modifiers = keywords<uint16_t>({
    {"nsw", modifier::no_signed_wrap},  {"nuw", modifier::no_unsigned_wrap}, {"exact", modifier::exact},
    {"disjoint", modifier::disjoint},   {"inbounds", modifier::in_bounds},   {"fast", modifier::fast},
    {"nnan", modifier::no_nans},        {"ninf", modifier::no_infinities},   {"contract", modifier::contract},
    {"reassoc", modifier::reassociate}, {"afn", modifier::approximate},      {"arcp", modifier::reciprocal},
    {"volatile", modifier::volatile_},  {"atomic", modifier::atomic},
    {"nsz", 0}, {"nneg", 0}, {"nusw", 0}, {"samesign", 0}, {"weak", 0},
});

constexpr auto integer_predicates = keywords<uint8_t>({
    {"eq", equal},              {"ne", less | greater},
    {"ugt", greater},           {"uge", greater | equal},
    {"ult", less},              {"ule", less | equal},
    {"sgt", signed_ | greater}, {"sge", signed_ | greater | equal},
    {"slt", signed_ | less},    {"sle", signed_ | less | equal},
});

constexpr auto float_predicates = keywords<uint8_t>({
    {"false", 0},                    {"uno", unordered},
    {"oeq", equal},                  {"ueq", unordered | equal},
    {"ogt", greater},                {"ugt", unordered | greater},
    {"oge", greater | equal},        {"uge", unordered | greater | equal},
    {"olt", less},                   {"ult", unordered | less},
    {"ole", less | equal},           {"ule", unordered | less | equal},
    {"one", less | greater},         {"une", unordered | less | greater},
    {"ord", less | greater | equal}, {"true", unordered | less | greater | equal},
});

constexpr auto updates = keywords<Update>({
    {"xchg", Update::xchg}, {"add", Update::add},   {"sub", Update::sub},   {"and", Update::and_},
    {"or", Update::or_},    {"xor", Update::xor_},  {"nand", Update::nand}, {"max", Update::max},
    {"min", Update::min},   {"umax", Update::umax}, {"umin", Update::umin}, {"fadd", Update::fadd},
    {"fsub", Update::fsub}, {"fmax", Update::fmax}, {"fmin", Update::fmin},
    {"uinc_wrap", Update::uinc_wrap}, {"udec_wrap", Update::udec_wrap},
});

constexpr auto orderings = keywords<uint16_t>({
    {"unordered", 0},               {"monotonic", 0},
    {"acquire", modifier::ordered}, {"release", modifier::ordered},
    {"acq_rel", modifier::ordered}, {"seq_cst", modifier::ordered},
});
// clang-format on

template <class Value, size_t count>
Value parse_keyword(Scanner& in, const Keywords<Value, count>& table, std::string_view what) {
    const std::string_view word = in.peek_word();
    const Value* value = table.find(word);
    if (value == nullptr) in.expected(what);
    in.skip(word);
    return *value;
}

uint64_t number_in(std::string_view name) {
    constexpr size_t max_digits = 9;
    uint64_t number = 0;
    for (const char digit : name)
        number = is_digit(digit) && number != UINT64_MAX ? number * 10 + (digit - '0') : UINT64_MAX;
    return name.empty() || name.size() > max_digits ? UINT64_MAX : number;
}

}  // namespace

const Opcode* TextParser::find_opcode(std::string_view word) { return opcodes.find(word); }

void TextParser::read_body(GlobalId function, Body& body) {
    const Extent extent = extents_[function];
    const auto letters = static_cast<size_t>(extent.end - extent.start);
    body_ = &body;
    body.instructions.reserve(letters / 32);
    body.operands.reserve(letters / 16);
    // No unnamed value has fewer than 2 letters, but few have fewer than 16. The rest go with the named ones.
    numbered_.assign(letters / 16, {});
    named_ = {};
    forward_uses_.clear();
    next_number_ = parameter_count_ = 0;

    in_.move_to(extent.start);
    for (const Prototype::Parameter& parameter : parse_header().parameters)
        define({parameter.name, number_in(parameter.name)}, {parameter_count_++});
    in_.move_to(extent.body + 1);
    do {
        parse_block();
    } while (in_.peek() != '}');
    body.blocks.push_back(static_cast<uint32_t>(body.instructions.size()));
    resolve_forward_uses();
}

TextParser::LocalName TextParser::parse_local_name() {
    const char* const start = in_.at();
    const char* end = start;
    uint64_t number = 0;
    while (is_digit(*end) && number < UINT32_MAX) number = number * 10 + (*end++ - '0');
    if (end == start || is_word_letter(*end)) return {in_.name()};
    in_.move_to(end);
    return {{start, end}, number};
}

TextParser::Local& TextParser::local(const LocalName& name) {
    return name.number < numbered_.size() ? numbered_[name.number] : named_[name.text];
}

// What has no name takes the next number.
void TextParser::define(LocalName name, Local meaning) {
    if (name.text.empty()) name.number = next_number_;
    if (name.number != UINT64_MAX) next_number_ = name.number + 1;
    if (name.text.empty() && name.number >= numbered_.size()) return;
    Local& known = local(name);
    if (known.number != UINT32_MAX) throw Error(in_.position(name.text), "this name is defined twice");
    known = meaning;
}

void TextParser::resolve_forward_uses() {
    for (const auto& [index, name] : forward_uses_) {
        Operand& operand = body_->operands[index];
        const Local known = local(name);
        const bool wants_block = operand.form == Form::block;
        if (known.number == UINT32_MAX || known.is_block != wants_block)
            throw Error(in_.position(name.text) - 1,
                        concat("there is no ", wants_block ? "block" : "value", " '%", name.text, '\''));
        operand.number = known.number;
    }
}

void TextParser::parse_block() {
    const char* const start = in_.at();
    LocalName label;
    if (in_.peek() != '%' && in_.peek() != '#') label = parse_local_name();
    if (!in_.accept(':')) {
        label = {};
        in_.move_to(start);
    }
    define(label, {static_cast<uint32_t>(body_->blocks.size()), true});
    body_->blocks.push_back(static_cast<uint32_t>(body_->instructions.size()));
    do {
        while (in_.accept('#')) {  // a debug record
            in_.name();
            if (in_.peek() == '(') in_.skip_group();
        }
        Instruction instruction{.position = in_.position()};
        LocalName name;
        if (in_.accept('%')) {
            name = parse_local_name();
            in_.expect('=');
        }
        if (parse_instruction(instruction) || !name.text.empty())
            define(name, {parameter_count_ + static_cast<uint32_t>(body_->instructions.size())});
        body_->instructions.push_back(instruction);
    } while (!is_terminator(body_->instructions.back().opcode));
}

// Returns whether it gives a value.
bool TextParser::parse_instruction(Instruction& instruction) {
    const std::string_view word = in_.peek_word();
    const Opcode* known = opcodes.find(word);
    if (known == nullptr) {
        if (word == "invoke" || word == "indirectbr" || word == "callbr" || word == "va_arg")
            in_.fail(concat("the instruction '", word, "' is not supported"));
        in_.expected("an instruction");
    }
    in_.skip(word);
    const Opcode opcode = instruction.opcode = *known;
    if (opcode == Opcode::call && word != "call") in_.expect("call");
    if (!is_terminator(opcode)) instruction.modifiers = parse_modifiers();
    instruction.first_operand = static_cast<uint32_t>(body_->operands.size());
    parse_operands(instruction);
    instruction.operand_count = static_cast<uint32_t>(body_->operands.size()) - instruction.first_operand;
    parse_trailer(instruction);
    if (opcode == Opcode::call) return instruction.type != Types::void_;
    return opcode != Opcode::store && opcode != Opcode::fence && !is_terminator(opcode);
}

void TextParser::parse_operands(Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::icmp || opcode == Opcode::fcmp) instruction.variant = parse_predicate(opcode);
    if (is_binary(opcode) || opcode == Opcode::icmp || opcode == Opcode::fcmp) {
        const TypeId type = parse_type();
        parse_value(type);
        in_.expect(',');
        return parse_value(type);
    }
    if (is_cast(opcode)) {
        parse_values(1);
        in_.expect("to");
        instruction.type = parse_type();
        return;
    }
    switch (opcode) {
    case Opcode::fneg:
    case Opcode::freeze: return parse_values(1);
    case Opcode::extractelement: return parse_values(2);
    case Opcode::select:
    case Opcode::insertelement:
    case Opcode::shufflevector: return parse_values(3);
    case Opcode::extractvalue:
    case Opcode::insertvalue:
        parse_values(opcode == Opcode::insertvalue ? 2 : 1);
        while (accept_operand_comma()) body_->operands.push_back({Form::scalar, Types::i64, in_.number()});
        return;
    case Opcode::getelementptr:
        instruction.type = parse_type();
        in_.expect(',');
        do {
            parse_values(1);
        } while (accept_operand_comma());
        return;
    case Opcode::call: return parse_call(instruction);
    case Opcode::phi: return parse_phi(instruction);
    case Opcode::ret:
        if (!in_.accept("void")) parse_values(1);
        return;
    case Opcode::br:
        if (in_.peek() != 'l') {
            parse_values(1);
            in_.expect(',');
            parse_label();
            in_.expect(',');
        }
        return parse_label();
    case Opcode::switch_: return parse_switch();
    case Opcode::unreachable: return;
    default: return parse_access(instruction);
    }
}

void TextParser::parse_access(Instruction& instruction) {
    switch (instruction.opcode) {
    case Opcode::alloca:
        instruction.type = parse_type();
        if (accept_operand_comma()) parse_values(1);
        return;
    case Opcode::load:
        instruction.type = parse_type();
        in_.expect(',');
        parse_values(1);
        break;
    case Opcode::store: parse_values(2); break;
    case Opcode::atomicrmw:
        instruction.variant = static_cast<uint8_t>(parse_keyword(in_, updates, "an atomic operation"));
        parse_values(2);
        return parse_ordering(instruction);
    case Opcode::cmpxchg:
        parse_values(3);
        parse_ordering(instruction);
        return parse_ordering(instruction);
    default: return parse_ordering(instruction);
    }
    if (instruction.has(modifier::atomic)) parse_ordering(instruction);
}

void TextParser::parse_call(Instruction& instruction) {
    skip_to_type();
    instruction.type = parse_type();
    parse_value(types.pointer(AddressSpace::flat));
    in_.expect('(');
    for (bool is_first = true; !in_.accept(')'); is_first = false) {
        if (!is_first) in_.expect(',');
        if (in_.accept("metadata")) {
            in_.skip_to("([{\";,)");
            body_->operands.push_back({Form::zero, Types::void_});
        } else {
            const TypeId type = parse_type();
            const uint32_t alignment = std::max(parse_attributes().alignment, 1U);
            parse_value(type);
            body_->operands.back().align_log2 = static_cast<uint8_t>(std::countr_zero(alignment));
        }
    }
    // Attributes and operand bundles. Only the line's end tells a word of theirs from a label.
    while (in_.peek() != ',' && in_.peek() != '}' && !in_.at_line_start()) {
        if (in_.peek() == '(' || in_.peek() == '[') {
            in_.skip_group();
        } else if (in_.peek() == '%' || find_opcode(in_.peek_word()) != nullptr) {
            break;
        } else if (!in_.accept('#') && !in_.accept('=')) {
            in_.name();
        }
    }
}

void TextParser::parse_phi(Instruction& instruction) {
    instruction.type = parse_type();
    do {
        in_.expect('[');
        parse_value(instruction.type);
        in_.expect(',');
        parse_local(Form::block, Types::void_);
        in_.expect(']');
    } while (accept_operand_comma());
}

void TextParser::parse_switch() {
    const auto parse_case = [&] {
        parse_values(1);
        in_.expect(',');
        parse_label();
    };
    parse_case();
    for (in_.expect('['); !in_.accept(']');) parse_case();
}

// The alignment, an alloca's address space, and metadata.
void TextParser::parse_trailer(Instruction& instruction) {
    uint64_t address_space = 0;
    while (in_.accept(',')) {
        if (in_.accept("align")) {
            instruction.alignment = parse_alignment();
        } else if (in_.accept("addrspace")) {
            address_space = parse_address_space();
        } else {
            in_.expect('!');
            in_.name();
            in_.expect('!');
            if (in_.peek() != '{') in_.name();
            if (in_.peek() == '{' || in_.peek() == '(') in_.skip_group();
        }
    }
    if (instruction.opcode == Opcode::alloca) require_private_alloca(address_space, instruction.position);
}

uint16_t TextParser::parse_modifiers() {
    uint16_t all = 0;
    // Most instructions have none, and go on with a type such as i32, float or ptr, which two letters give away.
    while (is_lower(in_.peek()) && !is_digit(in_.peek_second()) && in_.peek_second() != 'l' && in_.peek() != 'p') {
        const std::string_view word = in_.peek_word();
        const uint16_t* modifier = modifiers.find(word);
        if (modifier == nullptr) break;
        all |= *modifier;
        in_.skip(word);
    }
    return all;
}

uint8_t TextParser::parse_predicate(Opcode opcode) {
    return opcode == Opcode::icmp ? parse_keyword(in_, integer_predicates, "a predicate")
                                  : parse_keyword(in_, float_predicates, "a predicate");
}

void TextParser::parse_ordering(Instruction& instruction) {
    if (in_.accept("syncscope") && in_.peek() == '(') in_.skip_group();
    instruction.modifiers |= parse_keyword(in_, orderings, "an ordering");
}

void TextParser::parse_local(Form form, TypeId type) {
    in_.expect('%');
    const LocalName name = parse_local_name();
    const Local known = local(name);
    if (known.number == UINT32_MAX || known.is_block != (form == Form::block))
        forward_uses_.push_back({body_->operands.size(), name});
    body_->operands.push_back({form, type, known.number});
}

void TextParser::parse_value(TypeId type) {
    if (in_.peek() == '%') return parse_local(Form::local, type);
    body_->operands.push_back(parse_constant(type));
}

// Each with its type.
void TextParser::parse_values(unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
        if (i != 0) in_.expect(',');
        parse_value(parse_type());
    }
}

void TextParser::parse_label() {
    in_.expect("label");
    parse_local(Form::block, Types::void_);
}

// A comma that another operand follows, not the trailer. No type starts with an 'a'.
bool TextParser::accept_operand_comma() {
    const char* const comma = in_.at();
    if (!in_.accept(',')) return false;
    if (in_.peek() != '!' && in_.peek() != 'a') return true;
    in_.move_to(comma);
    return false;
}

}  // namespace terac::llvm
