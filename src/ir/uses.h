// Which instructions of a function matter.
#pragma once

#include "ir/value.h"
#include "support/padded_table.h"

namespace terac::ir {

class Function;

// How often each variable is used by instructions that matter: those that have an effect or are used themselves.
// An argument counts only if its parameter is used, so a cycle of dead values is dead.
class Uses {
public:
    Uses() = default;
    explicit Uses(const Function& function);

    uint32_t count(Value variable) const { return entries_[variable] / one_use; }
    // An instruction with several results is live if any of them is used.
    bool is_live(Value inst) const { return entries_[inst] != 0; }

private:
    static constexpr uint32_t live = 1, one_use = 2;

    void visit(const Function& function, Value inst, Value sweep, std::vector<Value>& behind);

    PaddedTable<Value, uint32_t> entries_;
};

}  // namespace terac::ir
