// What changes from one iteration of a loop to the next, and when the loop ends.
#pragma once

#include <optional>
#include <vector>

#include "ir/function.h"

namespace terac::analysis {

// An innermost loop that one edge closes and one edge leaves, both at its last block. Its blocks lie in a row.
struct SimpleLoop {
    ir::Block header;
    ir::Edge back;
    ir::Value first, end;  // its instructions

    ir::Block latch() const { return back.from; }
    ir::Edge exit() const { return {back.from, 1 - back.side}; }
    IdRange<ir::Block> blocks() const { return {header, latch() + 1}; }
    IdRange<ir::Value> insts() const { return {first, end}; }
    bool defines(ir::Value value) const { return value >= first && value < end; }
    size_t place(ir::Value inst) const { return inst.index() - first.index(); }
    // What a parameter of the header is in the next iteration.
    ir::Value next(const ir::Function& function, ir::Value param) const { return function.argument(back, param); }
};

std::optional<SimpleLoop> simple_loop(const ir::Function& function, ir::Block header);

// Where a remark on a loop points: at the branch that closes it.
inline Position loop_position(const ir::Function& function, ir::Block header) {
    return function[function.terminator(function.incoming(header).back().from)].position;
}

// How often the body runs, if constants alone decide that and it is at most `limit`. They may change in any way.
std::optional<uint32_t> constant_trips(const ir::Function& function, const SimpleLoop& loop, uint32_t limit);

// The loop goes on while an induction has not reached an invariant bound.
struct ExitTest {
    enum class Kind : uint8_t { unequal, before, up_to };

    ir::Value counter, bound;
    Kind kind;
    bool is_signed;
    bool is_descending;
};

// Finds the inductions: values that are start + iteration * stride, modulo their width, with an invariant stride.
class Inductions {
public:
    Inductions(const ir::Function& function, const SimpleLoop& loop);

    bool is_invariant(ir::Value value) const { return entry(value).kind == Kind::invariant; }
    bool is_induction(ir::Value value) const { return entry(value).kind == Kind::induction; }
    bool is_varying(ir::Value value) const { return entry(value).kind == Kind::varying; }
    // 0 for an invariant.
    std::optional<uint64_t> constant_stride(ir::Value value) const { return entry(value).stride; }
    // The invariant that is added to a parameter, or taken from it, by the instruction that gives its next value.
    ir::Value step(ir::Value param) const;
    std::optional<ExitTest> exit_test() const;

private:
    enum class Kind : uint8_t { invariant, induction, varying };
    struct Entry {
        Kind kind = Kind::varying;
        std::optional<uint64_t> stride = {};
    };

    Entry entry(ir::Value value) const {
        return loop_.defines(value) ? entries_[loop_.place(value)] : Entry{Kind::invariant, 0};
    }
    Entry derive(ir::Value inst) const;

    const ir::Function& f_;
    SimpleLoop loop_;
    std::vector<Entry> entries_;
};

}  // namespace terac::analysis
