// Reads the blocks in an order in which every name is defined before it is used, checks each line, and only then
// hands it to the Builder. A block that folding has cut off is checked all the same, and nothing is built for it.
#include "ir/body_parser.h"

#include <set>

#include "ir/expression.h"
#include "ir/graphics.h"
#include "ir/images.h"
#include "ir/interface_text.h"
#include "ir/outline.h"
#include "ir/spelling.h"
#include "ir/switch.h"
#include "ir/typing.h"
#include "support/nearest.h"
#include "support/text.h"

namespace terac::ir {
namespace {

constexpr std::pair<std::string_view, Op> swapped_comparisons[] = {
    {"sgt", Op::slt}, {"sge", Op::sle}, {"ugt", Op::ult}, {"uge", Op::ule}, {"fgt", Op::flt}, {"fge", Op::fle},
};

std::optional<size_t> index_in(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

// A value, or a bare literal that waits for its type.
struct Operand {
    const Token* token;
    Value value;
    Type type;
    Literal literal;
};

struct Exit {
    uint32_t node;
    std::vector<Value> arguments;
};

class BodyParser {
public:
    BodyParser(Tokens& in, const ModuleScope& scope, const Signature& signature)
        : in_(in),
          scope_(scope),
          outline_(in, signature),
          out_(signature, outline_.is_irreducible),
          expressions_(in, out_, is_live_, std::bind_front(&BodyParser::vector_named, this)) {
        for (const Outline::Node& node : outline_.nodes) labels_.push_back(out_.add_label(node.param_types));
        for (size_t i = 0; i < signature.parameters.size(); ++i)
            outline_.definitions[signature.parameters[i].name] = {0, out_.parameter(i), signature.parameters[i].type};
    }

    Function run() && {
        for (const uint32_t node : outline_.order) read_block(node);
        check_graphics(out_.function());
        return std::move(out_).finish();
    }

private:
    void read_block(uint32_t index) {
        const Outline::Node& node = outline_.nodes[node_ = index];
        is_live_ = index == 0 || out_.is_reached(labels_[index]);
        if (node.label) out_.locate(in_.position(*node.label));
        // Begun as a loop, a block stays as it is written, so that printed IR reads back the same.
        const Values params = is_live_ && index != 0 ? out_.begin_loop(labels_[index]) : Values{};
        for (size_t i = 0, next = 0; i < node.param_names.size(); ++i) {
            Vector vector = node.param_shapes[i];
            for (Value& word : vector.words)
                word = build(type_of(vector.element), [&, at = next++] { return params[at]; });
            if (!vector.words.empty()) {
                bind_vector(*node.param_names[i], vector);
            } else {
                bind(*node.param_names[i], node.param_types[next], [&] { return params[next]; });
                ++next;
            }
        }
        if (!node.first) return out_.jump({labels_[1]});
        for (in_.seek(node.first); in_.here() <= node.terminator; in_.end_line()) read_instruction();
    }

    Value build(Type type, const auto& make) { return is_live_ ? make() : out_.constant(type, 0); }
    void bind(const Token& name, Type type, const auto& make) {
        const std::string_view key = outline_.key(name);
        if (!outline_.definitions.find(key)) return bind_vector(name, as_vector(name, build(type, make), type));
        outline_.definitions[key] = {node_, build(type, make), type};
    }
    void bind_vector(const Token& name, Vector vector) {
        const std::string_view key = outline_.key(name);
        if (!outline_.definitions.find(key)) {
            expressions_.assign(name, vector);
        } else {
            vector.is_literal = false;
            outline_.definitions[key] = {node_, vector.words[0], type_of(vector.element), std::move(vector)};
        }
    }
    // One name takes it whole, or each takes a word.
    void bind_results(const Vector& vector) {
        if (results_.size() == 1 && !vector.words.empty()) return bind_vector(*results_[0], vector);
        require_results(vector.words.size());
        for (size_t k = 0; k < results_.size(); ++k) bind_vector(*results_[k], vector.part(k, 1));
    }

    void require_results(size_t count) const {
        if (results_.size() == count) return;
        in_.fail(*word_, concat("this gives ", count, count == 1 ? " result" : " results", ", and the line names ",
                                results_.size()));
    }
    void bind_result(Type type, const auto& make) {
        require_results(1);
        bind(*results_[0], type, make);
    }
    void require_no(const std::string& fault) const {
        if (!fault.empty()) in_.fail(*word_, fault);
    }

    // Operands.

    const Outline::Definition* definition(const Token& use, std::string_view name) const {
        const Outline::Definition* found = outline_.definitions.find(name);
        if (!found) return nullptr;
        if (!found->value || (outline_.nodes[node_].is_reachable && !outline_.dominance->dominates(found->node, node_)))
            in_.fail(use, concat("'", name, "' is not defined on every path to here"));
        return found;
    }

    Vector as_vector(const Token& name, Value value, Type type) const {
        if (type != f32 && type != i32 && type != i1)
            in_.fail(name,
                     concat("an expression works on f32, i32 and i1, and '", name.name(), "' is ", name_of(type)));
        return {type == f32 ? Element::real : type == i32 ? Element::signed_ : Element::boolean, {value}};
    }
    std::optional<Vector> vector_named(const Token& use, const std::string& name) const {
        const Outline::Definition* found = definition(use, name);
        if (!found) return {};
        return found->vector.words.empty() ? as_vector(use, found->value, found->type) : found->vector;
    }

    Operand named_operand(const Token& name) {
        const Outline::Definition* found = definition(name, outline_.key(name));
        if (found && found->vector.words.size() < 2) return {&name, found->value, found->type};
        const std::optional<Vector> vector = expressions_.named(name);
        if (!vector) return {&name, address_of(name), pointer_to(name)};
        if (!vector->is_scalar()) in_.fail(name, concat("this is ", name_of(*vector), " where a scalar is due"));
        return {&name, vector->words[0], type_of(vector->element)};
    }
    Type pointer_to(const Token& name) const {
        return Type::pointer(scope_.module.variables[scope_.variable(in_, name)].space);
    }
    Value address_of(const Token& name) {
        const Type type = pointer_to(name);
        return build(type, [&] { return out_.source(Op::symbol, type, scope_.variable(in_, name).index()); });
    }

    // No word is reserved: in `[local - 4]` a value of that name comes before the type.
    bool at_typed_literal() const {
        if (!in_.peek(1).starts_literal() || !in_.peek().type()) return false;
        return !in_.peek(1).is("-") || !outline_.definitions.find(outline_.key(in_.peek()));
    }

    Operand operand() {
        const Token& token = in_.peek();
        if (token.starts_literal()) return {.token = &token, .literal = in_.literal()};
        if (!token.is_name()) in_.fail_expected("a value");
        if (!at_typed_literal()) return named_operand(in_.take());
        const Type type = in_.type();
        return {&token, out_.constant(type, in_.bits(in_.literal(), type)), type};
    }

    Operand typed(Operand operand, Type type) {
        if (operand.value) return operand;
        return {operand.token, out_.constant(type, in_.bits(operand.literal, type)), type};
    }

    static Type own_type(const Operand& operand) {
        return operand.value ? operand.type : operand.literal.is_float() ? f32 : i32;
    }

    Value value_of(const Operand& given, Type type) {
        const Operand operand = typed(given, type);
        if (!operand.type.agrees_with(type))
            in_.fail(*operand.token, concat("this is ", name_of(operand.type), " where ", name_of(type), " is due"));
        return operand.value;
    }

    std::vector<Operand> operands() {
        std::vector<Operand> list;
        if (in_.peek().ends_line() || in_.peek().is(")")) return list;
        do list.push_back(operand());
        while (in_.accept(","));
        return list;
    }

    // A place that takes a value also takes an expression, which gives an operand for each word.
    void append_expression(std::vector<Operand>& list) {
        const Token& first = in_.peek();
        const size_t sign = at_typed_literal() ? 1 : 0, length = sign + (in_.peek(sign).is("-") ? 2 : 1);
        const Token& after = in_.peek(length);
        const bool is_single = after.ends_line() || after.is(",") || after.is(")");
        if (is_single && !first.is_name() && !(first.is("-") && in_.peek(1).is_name()))
            return list.push_back(operand());
        if (is_single && first.is_name() && (sign != 0 || !is_vector(first.name()))) return list.push_back(operand());
        const Vector vector = expressions_.read();
        for (const Value word : vector.words) list.push_back({&first, word, type_of(vector.element)});
    }
    bool is_vector(const std::string& name) const {
        const Outline::Definition* found = outline_.definitions.find(name);
        return found ? found->vector.words.size() > 1 : !scope_.variables.contains(name);
    }
    std::vector<Operand> expressions() {
        std::vector<Operand> list;
        if (in_.peek().ends_line() || in_.peek().is(")")) return list;
        do append_expression(list);
        while (in_.accept(","));
        return list;
    }

    std::vector<Value> values(const Token& taker, std::span<const Operand> given, std::span<const Type> types) {
        if (given.size() != types.size())
            in_.fail(taker, concat("'", taker.name(), "' takes ", types.size(),
                                   types.size() == 1 ? " value" : " values", ", not ", given.size()));
        std::vector<Value> list(types.size());
        for (size_t i = 0; i < types.size(); ++i) list[i] = value_of(given[i], types[i]);
        return list;
    }

    std::vector<Value> arguments(const Token& taker, std::span<const Type> types) {
        if (!in_.accept("(")) return values(taker, {}, types);
        const std::vector<Operand> given = expressions();
        if (!in_.accept(")")) in_.fail_expected("',' or ')'");
        return values(taker, given, types);
    }

    // The type after an operation's name, which its operands can stand in for.
    std::optional<Type> stated_type() {
        const bool is_prefix = in_.peek(1).is_name() || in_.peek(1).starts_literal();
        return is_prefix && in_.peek().type() ? std::optional(in_.type()) : std::nullopt;
    }

    // Instructions.

    // An operation's name is followed by an operand, and wins over a value's where a minus leaves it open.
    bool at_expression() const {
        const Token &first = in_.peek(), &second = in_.peek(1);
        if (first.kind != Token::Kind::word) return !first.ends_line();
        if (second.is_name() || second.kind == Token::Kind::number) return false;
        if (!second.is("-") && !second.ends_line()) return true;
        const std::string_view name = first.text.substr(0, first.text.find('.'));
        const auto is_value = [&](std::string_view any) {
            return outline_.definitions.find(any) || declares(out_.function().signature.interface, any);
        };
        if (!is_value(name) && !is_value(first.text)) return false;
        if (second.ends_line()) return name != "implicit";
        const bool is_swizzle = name != first.text && !components_named(first.text.substr(name.size() + 1)).empty();
        return is_swizzle ||
               (std::ranges::count(op_table, name, &OpInfo::name) == 0 && name != "copy" &&
                std::ranges::count(swapped_comparisons, name, &std::pair<std::string_view, Op>::first) == 0);
    }

    void read_instruction() {
        results_.clear();
        for (bool more = in_.peek(1).is(",") || in_.peek(1).is("="); more; more = in_.take().is(","))
            results_.push_back(&in_.take());
        if (!results_.empty() && at_expression()) {
            out_.locate(in_.position(*(word_ = &in_.peek())));
            return bind_results(expressions_.read());
        }
        if (in_.peek().kind != Token::Kind::word) in_.fail_expected("an operation");
        word_ = &in_.take();
        out_.locate(in_.position(*word_));
        const std::string_view name = word_->text.substr(0, word_->text.find('.'));
        const OpInfo* row = std::ranges::find(op_table, name, &OpInfo::name);
        const auto* swapped = std::ranges::find(swapped_comparisons, name, [](const auto& pair) { return pair.first; });
        const bool is_swapped = swapped != std::end(swapped_comparisons);
        if (row == std::end(op_table) && !is_swapped) return read_shorthand();

        const Op op = is_swapped ? swapped->second : row->op;
        if (is_graphics(op) && !is_image_access(op)) return bind_results(expressions_.read_graphics(op, *word_));
        read_suffixes(op, word_->text.substr(name.size()));
        if (is_arithmetic(op)) return read_arithmetic(op, is_swapped);
        if (is_access(op)) return read_access(op);
        if (is_terminator(op)) return read_terminator(op);
        if (is_image_access(op)) return read_image_access(op);
        read_special(op);
    }

    [[noreturn]] void refuse_operation() const {
        Nearest nearest(word_->text.substr(0, word_->text.find('.')));
        for (const OpInfo& row : op_table) nearest.offer(row.name);
        for (const auto& comparison : swapped_comparisons) nearest.offer(comparison.first);
        for (const std::string_view name : image_property_names) nearest.offer(name);
        for (const std::string_view name : {"switch", "global_id", "copy"}) nearest.offer(name);
        in_.fail(*word_, concat("there is no operation '", word_->text, "'"), nearest.note());
    }

    void read_suffixes(Op op, std::string_view rest) {
        flags_ = Flags::none;
        space_ = Space::none;
        while (!rest.empty()) {
            const std::string_view suffix = rest.substr(1, rest.find('.', 1) - 1);
            rest.remove_prefix(suffix.size() + 1);
            if (const auto bit = index_in(flag_names, suffix); bit && (is_arithmetic(op) || is_access(op)))
                flags_ = flags_ | Flags(1 << *bit);
            else if (const auto space = index_in(space_names, suffix); space > 0U && is_access(op))
                space_ = static_cast<Space>(*space);
            else
                require_no(concat("'", info(op).name, "' has no suffix '.", suffix, "'"));
        }
    }

    void read_shorthand() {
        if (word_->is("switch")) return read_switch();
        if (word_->is("global_id")) {
            const uint32_t axis = read_axis();
            return bind_result(i32, [&] { return global_id(axis); });
        }
        if (const auto property = index_in(image_property_names, word_->text)) {
            const Value image = value_of(operand(), Type::pointer(Space::argument));
            return bind_result(i32, [&] { return emit_image_property(out_, image, ImageProperty(*property)); });
        }
        if (!word_->is("copy")) refuse_operation();
        const std::optional<Type> stated = stated_type();
        const Operand given = operand();
        const Type type = stated.value_or(own_type(given));
        const Value value = value_of(given, type);
        bind_result(type, [&] { return value; });
    }

    Value global_id(uint32_t axis) {
        const Value group = out_.source(Op::group_id, i32, axis), size = out_.source(Op::local_size, i32, axis);
        const Value first = out_.emit(Op::mul, group, size);
        const Value id = out_.emit(Op::add, first, out_.source(Op::local_id, i32, axis));
        const Address offset{out_.source(Op::implicit, Type::pointer(Space::argument)), {}, 4 + 4 * axis};
        return out_.emit(Op::add, id, out_.load(i32, 1, {Space::argument, offset, 4}));
    }

    uint32_t read_axis() {
        if (!index_in(axis_names, in_.peek().text)) in_.fail_expected("x, y or z");
        return static_cast<uint32_t>(*index_in(axis_names, in_.take().text));
    }

    static Type inferred_type(Op op, std::span<const Operand> given) {
        if (info(op).shape == Shape::pack) return i64;
        if (info(op).shape == Shape::unpack || given.size() != arity(op)) return i32;
        if (op == Op::select) given = given.subspan(1);
        const auto known = std::ranges::find_if(given, [](const Operand& operand) { return bool(operand.value); });
        const Type type =
            literal_type(op, own_type(known == given.end() ? given[0] : *known), op == Op::select ? 1 : 0);
        return type.is_float() && type != f16 && type != f64 ? f32 : type;
    }

    void read_arithmetic(Op op, bool is_swapped) {
        const bool converts = info(op).shape == Shape::convert;
        const std::optional<Type> stated = converts ? in_.type() : stated_type();
        std::vector<Operand> given = operands();
        if (is_swapped) std::ranges::reverse(given);
        const Type type = stated.value_or(inferred_type(op, given)), result = is_compare(op) ? i1 : type;
        std::vector<Type> types;
        for (Operand& operand : given) {
            operand = typed(operand, converts ? own_type(operand) : literal_type(op, type, types.size()));
            types.push_back(operand.type);
        }
        require_no(arithmetic_fault(op, result, types));
        if (is_compare(op) && types[0].bits() != type.bits()) value_of(given[0], type);
        given.resize(3);
        bind_result(result,
                    [&] { return out_.emit(op, result, given[0].value, given[1].value, given[2].value, flags_); });
    }

    std::pair<Address, Type> read_address() {
        const bool is_sum = in_.accept("[");
        const Operand base = typed(operand(), i32);
        Address address{base.value};
        while (is_sum && !in_.accept("]")) {
            if (!in_.peek().is("-") && !in_.accept("+")) in_.fail_expected("'+', '-' or ']'");
            if (in_.peek().starts_literal())
                address.offset += in_.offset();
            else if (address.index)
                in_.fail(in_.peek(), "an address has one index at most");
            else
                address.index = value_of(operand(), i32);
        }
        return {address, base.type};
    }

    void read_access(Op op) {
        const Type element = in_.type();
        const auto [address, base] = read_address();
        Access access{space_ != Space::none ? space_ : base.space(), address, 1, flags_};
        require_no(access_fault(op, access.space, base, element));
        std::vector<Value> data;
        while (op != Op::load && in_.accept(",")) data.push_back(value_of(operand(), element));
        access.alignment = in_.alignment(element.bytes());

        const size_t count = info(op).shape == Shape::atomic2 ? 2 : 1;
        if (op != Op::load && data.size() < count) in_.fail_expected("',' and a value");
        if (is_atomic(op) && data.size() > count) require_no(concat("'", info(op).name, "' has too many operands"));
        Value first;
        if (op == Op::store) {
            require_results(0);
            if (is_live_) out_.store(data, access);
        } else if (op == Op::load) {
            require_results(std::clamp<size_t>(results_.size(), 1, max_results));
            if (is_live_) first = out_.load(element, static_cast<unsigned>(results_.size()), access);
        } else {
            if (!results_.empty()) require_results(1);
            if (is_live_) first = out_.atomic(op, access, data[0], count == 2 ? data[1] : Value{});
        }
        for (size_t k = 0; k < results_.size(); ++k) bind(*results_[k], element, [&] { return first + k; });
    }

    // The type is that of the channels.
    void read_image_access(Op op) {
        const Type element = in_.type();
        const std::vector<Operand> given = operands();
        std::vector<Type> types;
        std::vector<Value> list;
        for (size_t i = 0; i < given.size(); ++i) {
            const bool is_channel = op == Op::image_store && i + 4 >= given.size();
            const Operand one = typed(given[i], is_channel ? element : op == Op::image_sample && i >= 2 ? f32 : i32);
            types.push_back(one.type);
            list.push_back(one.value);
        }
        require_no(element.agrees_with(i32) ? image_access_fault(op, types) : "an image's channels are f32 or i32");
        require_results(op == Op::image_store ? 0 : 4);
        const Value first = is_live_ ? emit_image_access(out_, op, element, list) : Value{};
        for (size_t k = 0; k < results_.size(); ++k) bind(*results_[k], element, [&] { return first + k; });
    }

    void read_special(Op op) {
        const auto source = [&](Type type, uint32_t immediate) {
            bind_result(type, [&] { return out_.source(op, type, immediate); });
        };
        if (info(op).shape == Shape::query) return source(i32, read_axis());
        switch (op) {
        case Op::implicit: return source(Type::pointer(Space::argument), 0);
        case Op::argument: {
            const Type type = stated_type().value_or(i32);
            if (type.bits() != 32) require_no("a word of the argument buffer has 32 bits");
            return source(type, in_.number("a word's index", 0, 1 << 14));
        }
        case Op::symbol: {
            const Token& name = in_.name("a variable");
            return source(pointer_to(name), scope_.variable(in_, name).index());
        }
        case Op::alloca: {
            const uint32_t bytes = in_.size(), alignment = in_.alignment(default_alignment(bytes));
            return bind_result(Type::pointer(Space::private_), [&] { return out_.allocate(bytes, alignment); });
        }
        case Op::fence:
        case Op::barrier:
            require_results(0);
            if (is_live_) out_.synchronize(op);
            return;
        case Op::call: return read_call();
        default: refuse_operation();
        }
    }

    void read_call() {
        const Token& name = in_.name("a function");
        const FunctionId id = scope_.function(in_, name);
        const Signature& callee = scope_.module.functions[id].signature;
        if (callee.is_shader()) in_.fail(name, "a shader cannot be called");
        std::vector<Type> types(callee.parameters.size());
        std::ranges::transform(callee.parameters, types.begin(), &Parameter::type);
        const std::vector<Value> given = arguments(name, types);
        const bool is_vector = results_.size() == 1 && callee.results.size() > 1 && callee.results.size() <= 4 &&
                               std::ranges::count(callee.results, f32) == std::ssize(callee.results);
        if (!results_.empty() && !is_vector) require_results(callee.results.size());
        const Value first = is_live_ ? out_.call(id, given, callee.results) : Value{};
        if (is_vector) {
            const auto count = static_cast<unsigned>(callee.results.size());
            return bind_results(
                VectorMath(out_, in_, name, is_live_).results(Element::real, count, [&] { return first; }));
        }
        for (size_t k = 0; k < results_.size(); ++k) bind(*results_[k], callee.results[k], [&] { return first + k; });
    }

    // Terminators.

    Exit read_exit() {
        const Token& name = in_.name("a block");
        const uint32_t* found = outline_.labels.find(outline_.key(name));
        if (!found) in_.fail(name, concat("there is no block '", name.name(), "'"));
        return {*found, arguments(name, outline_.nodes[*found].param_types)};
    }
    Target target(const Exit& exit) const { return {labels_[exit.node], exit.arguments}; }

    void read_terminator(Op op) {
        require_results(0);
        if (op == Op::jump) {
            const Exit exit = read_exit();
            if (is_live_) out_.jump(target(exit));
        } else if (op == Op::branch) {
            std::vector<Operand> given;
            append_expression(given);
            const Value condition = values(*word_, given, std::array{i1})[0];
            in_.expect(",");
            const Exit if_true = read_exit();
            in_.expect(",");
            const Exit if_false = read_exit();
            if (is_live_) out_.branch(condition, target(if_true), target(if_false));
        } else if (op == Op::return_) {
            const std::vector<Value> results = values(*word_, expressions(), out_.signature().results);
            if (is_live_) out_.return_(results);
        } else if (is_live_) {
            out_.unreachable();
        }
    }

    // Cases that pass arguments may differ in them, so each of those goes through a block of its own.
    void read_switch() {
        require_results(0);
        const Operand selector = typed(operand(), i32);
        if (selector.type.is_pointer() || selector.type.is_float()) require_no("'switch' takes an integer");
        std::vector<Case> cases;
        std::vector<std::pair<Label, Exit>> detours;
        std::set<uint64_t> seen;
        for (;;) {
            if (!in_.accept(",")) in_.fail_expected("', else: BLOCK'");
            if (in_.accept("else")) break;
            const Literal literal = in_.literal();
            const uint64_t value = in_.bits(literal, selector.type);
            if (!seen.insert(value).second) in_.fail(*literal.digits, "there is already a case for this value");
            in_.expect(":");
            const Exit exit = read_exit();
            if (!exit.arguments.empty()) detours.emplace_back(out_.add_label(), exit);
            cases.push_back({value, {exit.arguments.empty() ? labels_[exit.node] : detours.back().first}});
        }
        in_.expect(":");
        const Exit otherwise = read_exit();
        if (is_live_) emit_switch(out_, selector.value, cases, target(otherwise));
        for (const auto& [label, exit] : detours) {
            if (!out_.is_reached(label)) continue;
            out_.begin(label);
            out_.jump(target(exit));
        }
    }

    Tokens& in_;
    const ModuleScope& scope_;
    Outline outline_;
    Builder out_;
    std::vector<Label> labels_;  // by node
    uint32_t node_ = 0;
    bool is_live_ = true;
    Expressions expressions_;
    // Of the line that is being read.
    std::vector<const Token*> results_;
    const Token* word_ = nullptr;
    Flags flags_ = Flags::none;
    Space space_ = Space::none;
};

auto look_up(const auto& names, const Tokens& in, const Token& name) {
    const auto found = names.find(name.name());
    if (found == names.end()) in.fail(name, concat("'", name.name(), "' is not defined"));
    return found->second;
}

}  // namespace

Symbol ModuleScope::variable(const Tokens& in, const Token& name) const { return look_up(variables, in, name); }

FunctionId ModuleScope::function(const Tokens& in, const Token& name) const { return look_up(functions, in, name); }

Function parse_body(Tokens& in, const ModuleScope& scope, const Signature& signature) {
    return BodyParser(in, scope, signature).run();
}

}  // namespace terac::ir
