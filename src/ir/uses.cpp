#include "ir/uses.h"

namespace terac::ir {

// One sweep from the end, as a definition comes before its uses. Only an argument of a backward edge can lie behind the
// sweep; it and what it needs go through a work list.
Uses::Uses(const Function& function) : entries_(function.insts().size()) {
    Value sweep;
    std::vector<Value> behind;
    const auto enliven = [&](Value inst) {
        if (entries_[inst].is_live) return;
        entries_[inst].is_live = true;
        if (inst > sweep) behind.push_back(inst);
    };
    const auto use = [&](Value value) {
        if (!is_variable(value)) return;
        ++entries_[value].count;
        enliven(value);
    };
    const auto visit = [&](Value inst) {
        switch (function[inst].op) {
        case Op::param: {
            const Block block(function[inst].immediate);
            for (const Edge edge : function.incoming(block))
                use(function.arguments(edge)[inst.index() - function[block].first.index()]);
            break;
        }
        case Op::result: enliven(function.operand(inst, 0)); break;
        case Op::branch: use(function.operand(inst, 0)); break;
        case Op::jump: break;
        default:
            for (const VariableUse operand : function.variables(inst)) use(operand.variable);
        }
    };
    for (const Value inst : function.insts().reversed()) {
        sweep = inst;
        if (info(function[inst].op).trait == has_effect || has(function[inst].flags, Flags::volatile_)) enliven(inst);
        if (entries_[inst].is_live) visit(inst);
        while (!behind.empty()) {
            const Value late = behind.back();
            behind.pop_back();
            visit(late);
        }
    }
}

}  // namespace terac::ir
