// The blocks and instructions of a function in LLVM's text.
#include <bit>
#include <charconv>

#include "llvm/text_parser.h"
#include "support/nearest.h"
#include "support/text.h"

namespace terac::llvm {
namespace {

using Form = Operand::Form;

// clang-format off
constexpr auto opcodes = vocabulary<Opcode>({
    {"add", Opcode::add},   {"sub", Opcode::sub},   {"mul", Opcode::mul},   {"udiv", Opcode::udiv},
    {"sdiv", Opcode::sdiv}, {"urem", Opcode::urem}, {"srem", Opcode::srem}, {"shl", Opcode::shl},
    {"lshr", Opcode::lshr}, {"ashr", Opcode::ashr}, {"and", Opcode::and_},  {"or", Opcode::or_},
    {"xor", Opcode::xor_},  {"fadd", Opcode::fadd}, {"fsub", Opcode::fsub}, {"fmul", Opcode::fmul},
    {"fdiv", Opcode::fdiv}, {"frem", Opcode::frem}, {"fneg", Opcode::fneg},

    {"trunc", Opcode::trunc},       {"zext", Opcode::zext},         {"sext", Opcode::sext},
    {"fptrunc", Opcode::fptrunc},   {"fpext", Opcode::fpext},       {"fptoui", Opcode::fptoui},
    {"fptosi", Opcode::fptosi},     {"uitofp", Opcode::uitofp},     {"sitofp", Opcode::sitofp},
    {"ptrtoint", Opcode::ptrtoint}, {"inttoptr", Opcode::inttoptr}, {"bitcast", Opcode::bitcast},
    {"addrspacecast", Opcode::addrspacecast}, {"ptrtoaddr", Opcode::ptrtoint},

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

constexpr std::string_view unsupported_opcodes[] = {"invoke", "indirectbr", "callbr", "va_arg"};

// Those that are 0 promise something of which terac makes no use.
constexpr auto modifiers = vocabulary<uint16_t>({
    {"nsw", modifier::no_signed_wrap},  {"nuw", modifier::no_unsigned_wrap}, {"exact", modifier::exact},
    {"disjoint", modifier::disjoint},   {"inbounds", modifier::in_bounds},   {"fast", modifier::fast},
    {"nnan", modifier::no_nans},        {"ninf", modifier::no_infinities},   {"contract", modifier::contract},
    {"reassoc", modifier::reassociate}, {"afn", modifier::approximate},      {"arcp", modifier::reciprocal},
    {"volatile", modifier::volatile_},  {"atomic", modifier::atomic},
    {"nsz", 0}, {"nneg", 0}, {"nusw", 0}, {"samesign", 0}, {"weak", 0},
});

constexpr auto integer_predicates = vocabulary<uint8_t>({
    {"eq", equal},              {"ne", less | greater},
    {"ugt", greater},           {"uge", greater | equal},
    {"ult", less},              {"ule", less | equal},
    {"sgt", signed_ | greater}, {"sge", signed_ | greater | equal},
    {"slt", signed_ | less},    {"sle", signed_ | less | equal},
});

constexpr auto float_predicates = vocabulary<uint8_t>({
    {"false", 0},                    {"uno", unordered},
    {"oeq", equal},                  {"ueq", unordered | equal},
    {"ogt", greater},                {"ugt", unordered | greater},
    {"oge", greater | equal},        {"uge", unordered | greater | equal},
    {"olt", less},                   {"ult", unordered | less},
    {"ole", less | equal},           {"ule", unordered | less | equal},
    {"one", less | greater},         {"une", unordered | less | greater},
    {"ord", less | greater | equal}, {"true", unordered | less | greater | equal},
});

constexpr auto updates = vocabulary<Update>({
    {"xchg", Update::xchg}, {"add", Update::add},   {"sub", Update::sub},   {"and", Update::and_},
    {"or", Update::or_},    {"xor", Update::xor_},  {"nand", Update::nand}, {"max", Update::max},
    {"min", Update::min},   {"umax", Update::umax}, {"umin", Update::umin}, {"fadd", Update::fadd},
    {"fsub", Update::fsub}, {"fmax", Update::fmax}, {"fmin", Update::fmin},
    {"uinc_wrap", Update::uinc_wrap}, {"udec_wrap", Update::udec_wrap},
});

constexpr auto orderings = vocabulary<uint16_t>({
    {"unordered", 0},               {"monotonic", 0},
    {"acquire", modifier::ordered}, {"release", modifier::ordered},
    {"acq_rel", modifier::ordered}, {"seq_cst", modifier::ordered},
});
// clang-format on

template <class Value, size_t count>
Value parse_keyword(Scanner& in, const Vocabulary<Value, count>& table, std::string_view what) {
    const Word word = in.peek_word();
    const Value* value = table.find(word);
    if (value == nullptr) in.expected(what, did_you_mean(word.text, table.rows(), &Named<Value>::name));
    in.skip(word);
    return *value;
}

bool gives_value(const Instruction& instruction) {
    if (instruction.opcode == Opcode::call) return instruction.type != Types::void_;
    return instruction.opcode != Opcode::store && instruction.opcode != Opcode::fence &&
           !is_terminator(instruction.opcode);
}

}  // namespace

// Of an operation up to shufflevector.
unsigned TextParser::operand_count(Opcode opcode) {
    if (opcode == Opcode::select || opcode == Opcode::insertelement || opcode == Opcode::shufflevector) return 3;
    return is_cast(opcode) || opcode == Opcode::fneg || opcode == Opcode::freeze ? 1 : 2;
}

const Opcode* TextParser::find_opcode(const Word& word) { return opcodes.find(word); }

void TextParser::read_body(GlobalId function, Body& body) {
    if (extents_[function].first_parameter == UINT32_MAX) read_prototype(function);
    const Extent& extent = extents_[function];
    const auto letters = static_cast<size_t>(extent.end - extent.start);
    body_ = &body;
    body.instructions.reserve(letters / 32);
    body.operands.reserve(letters / 16);
    body.blocks.reserve(letters / 128);
    locals_.reset(letters);
    forward_uses_.clear();
    latest_number_ = {};
    unnamed_since_ = 0;

    for (parameter_count_ = 0; parameter_count_ < extent.parameter_count; ++parameter_count_) {
        const char* const name = parameter_names_[extent.first_parameter + parameter_count_];
        if (name == nullptr) {
            define_unnamed({parameter_count_, Local::Kind::value});
        } else {
            in_.move_to(name);
            define({parameter_count_, Local::Kind::value});
        }
    }
    in_.move_to(extent.body + 1);
    do {
        parse_block();
    } while (in_.peek() != '}');
    body.blocks.push_back(static_cast<uint32_t>(body.instructions.size()));
    resolve_forward_uses();
}

// Of the name at the cursor.
inline void TextParser::define(Local meaning) {
    const char* const name = in_.at();
    Local& local = locals_.parse(in_);
    if (local.kind != Local::Kind::none) throw Error(in_.position(name), "this name is defined twice");
    local = meaning;
    if (!is_digit(*name)) return;
    latest_number_ = {name, in_.at()};
    unnamed_since_ = 0;
}

// What has no name takes the next number.
void TextParser::define_unnamed(Local meaning) {
    uint64_t number = 0;
    if (!latest_number_.empty()) {
        std::from_chars(latest_number_.data(), latest_number_.data() + latest_number_.size(), number);
        ++number;
    }
    number += unnamed_since_++;
    Local* const local = locals_.numbered(number);
    if (local == nullptr) return;
    if (local->kind != Local::Kind::none) in_.fail(concat("the name '%", number, "' is defined twice"));
    *local = meaning;
}

void TextParser::resolve_forward_uses() {
    for (const auto& [index, name] : forward_uses_) {
        Operand& operand = body_->operands[index];
        in_.move_to(name);
        const Local local = locals_.parse(in_);
        const bool wants_block = operand.form == Form::block;
        if (local.kind != (wants_block ? Local::Kind::block : Local::Kind::value)) {
            in_.move_to(name);
            throw Error(in_.position(name) - 1,
                        concat("there is no ", wants_block ? "block" : "value", " '%", in_.name(), '\''));
        }
        operand.number = local.number;
    }
}

void TextParser::parse_block() {
    const Local block{static_cast<uint32_t>(body_->blocks.size()), Local::Kind::block};
    const char* const start = in_.at();
    if (in_.peek() != '%' && in_.peek() != '#') in_.skip_name();
    const bool has_label = in_.peek() == ':';
    in_.move_to(start);
    if (has_label) {
        define(block);
        in_.expect(':');
    } else {
        define_unnamed(block);
    }
    body_->blocks.push_back(static_cast<uint32_t>(body_->instructions.size()));
    do {
        while (in_.accept('#')) {  // a debug record
            in_.skip_name();
            if (in_.peek() == '(') in_.skip_group();
        }
        parse_instruction();
    } while (!is_terminator(body_->instructions.back().opcode));
}

void TextParser::parse_instruction() {
    const Local value{parameter_count_ + static_cast<uint32_t>(body_->instructions.size()), Local::Kind::value};
    Instruction& instruction = body_->instructions.emplace_back();
    instruction.position = in_.position();
    const bool has_name = in_.accept_prefix('%');
    if (has_name) {
        define(value);
        in_.expect('=');
    }
    instruction.opcode = parse_opcode();
    if (at_modifier() && !is_terminator(instruction.opcode)) instruction.modifiers = parse_modifiers();
    instruction.first_operand = static_cast<uint32_t>(body_->operands.size());
    parse_operands(instruction);
    instruction.operand_count = static_cast<uint32_t>(body_->operands.size()) - instruction.first_operand;
    if (in_.peek() == ',' || instruction.opcode == Opcode::alloca) parse_trailer(instruction);
    if (!has_name && gives_value(instruction)) define_unnamed(value);
}

inline Opcode TextParser::parse_opcode() {
    if (in_.accept("tail call")) return Opcode::call;
    const Word word = in_.peek_word();
    const Opcode* const opcode = opcodes.find(word);
    if (opcode == nullptr) {
        if (std::ranges::count(unsupported_opcodes, word.text) != 0)
            in_.fail(concat("the instruction '", word.text, "' is not supported"));
        in_.expected("an instruction", did_you_mean(word.text, opcodes.rows(), &Named<Opcode>::name));
    }
    in_.skip(word);
    if (*opcode == Opcode::call && word.text != "call") in_.expect("call");
    return *opcode;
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
    case Opcode::freeze:
    case Opcode::select:
    case Opcode::extractelement:
    case Opcode::insertelement:
    case Opcode::shufflevector: return parse_values(operand_count(opcode));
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
            in_.skip_to("([{<\";,)");
            body_->operands.push_back({Form::zero, Types::void_});
        } else {
            const TypeId type = parse_type();
            const uint32_t alignment = is_lower(in_.peek()) ? std::max(parse_attributes().alignment, 1U) : 1;
            parse_value(type);
            body_->operands.back().align_log2 = static_cast<uint8_t>(std::countr_zero(alignment));
        }
    }
    skip_call_attributes();
}

// And operand bundles. Only the line's end tells a word of theirs from a label.
void TextParser::skip_call_attributes() {
    if (in_.accept('#')) in_.skip_name();
    while (in_.peek() != '%' && in_.peek() != ',' && in_.peek() != '}' && !in_.at_line_start()) {
        if (in_.peek() == '(' || in_.peek() == '[') {
            in_.skip_group();
        } else if (find_opcode(in_.peek_word()) != nullptr) {
            break;
        } else if (!in_.accept('#') && !in_.accept('=')) {
            in_.skip_name();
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
            in_.expect_prefix('!');
            in_.skip_name();
            in_.expect_prefix('!');
            if (in_.peek() != '{') in_.skip_name();
            if (in_.peek() == '{' || in_.peek() == '(') in_.skip_group();
        }
    }
    if (instruction.opcode == Opcode::alloca) require_private_alloca(address_space, instruction.position);
}

// Most instructions have none, and go on with a type such as i32, float or ptr, which two letters give away.
bool TextParser::at_modifier() const {
    return is_lower(in_.peek()) && in_.peek() != 'p' && !is_digit(in_.peek_second()) && in_.peek_second() != 'l';
}

uint16_t TextParser::parse_modifiers() {
    uint16_t all = 0;
    while (at_modifier()) {
        const Word word = in_.peek_word();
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
    in_.expect_prefix('%');
    const char* const name = in_.at();
    const Local local = locals_.parse(in_);
    if (local.kind != (form == Form::block ? Local::Kind::block : Local::Kind::value))
        forward_uses_.push_back({body_->operands.size(), name});
    body_->operands.push_back({form, type, local.number});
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
