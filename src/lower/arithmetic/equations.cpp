#include "lower/arithmetic/equations.h"

#include "ir/evaluate.h"

namespace terac::lower::arithmetic {

Term apply(Op op, ir::Type type, const Term& a, const Term& b, const Term& c) {
    if (op == Op::select && !a.owner) return a.payload != 0 ? b : c;
    Equations* owner = a.owner ? a.owner : b.owner ? b.owner : c.owner;
    if (owner) return owner->record(op, type, a, b, c);
    return {nullptr, ir::evaluate(op, type, a.type, a.payload, b.payload, c.payload), type};
}

Term Equations::record(Op op, ir::Type type, const Term& a, const Term& b, const Term& c) {
    equations_.push_back({op, type, {}, {a, b, c}});
    return {this, equations_.size() - 1, type, true};
}

ir::Value Equations::emit(const Term& term) {
    if (!term.owner) return term.type.is_void() ? ir::Value{} : out_.constant(term.type, term.payload);
    if (!term.is_equation) return ir::Value(term.payload);
    Equation& equation = equations_[term.payload];
    if (!equation.emitted) {
        const ir::Value a = emit(equation.operands[0]), b = emit(equation.operands[1]), c = emit(equation.operands[2]);
        equation.emitted = out_.emit(equation.op, equation.type, a, b, c);
    }
    return equation.emitted;
}

Loop::Loop(Equations& equations, std::initializer_list<Word> initial_state)
    : equations_(equations), top_(equations.builder().add_label(std::vector(initial_state.size(), ir::i32))) {
    ir::Builder& out = equations.builder();
    out.jump({top_, emit(initial_state)});
    for (const ir::Value param : out.begin_loop(top_)) state_.emplace_back(equations.term(param));
}

void Loop::repeat_while(const Bool& condition, std::initializer_list<Word> next_state) {
    ir::Builder& out = equations_.builder();
    const std::vector<ir::Value> arguments = emit(next_state);
    const ir::Label after = out.add_label();
    out.branch(equations_.emit(condition.term), {top_, arguments}, {after});
    out.begin(after);
}

std::vector<ir::Value> Loop::emit(std::initializer_list<Word> words) {
    std::vector<ir::Value> values;
    values.reserve(words.size());
    for (const Word& each : words) values.push_back(equations_.emit(each.term));
    return values;
}

}  // namespace terac::lower::arithmetic
