// Values, which are variables or constants, and the range that visits an instruction's variables.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "ir/type.h"
#include "support/id.h"

namespace terac::ir {

// A variable has the number of the instruction that defines it. Constants are numbered from `first_constant`.
using Value = Id<struct ValueTag>;
using Values = std::span<const Value>;
// Those of arithmetic; the ones that it lacks are absent. Code that takes all three needs no branch on how many there
// are, which no processor could predict.
using Operands = std::array<Value, 3>;

inline constexpr Value first_constant{size_t{1} << 31};
constexpr bool is_variable(Value value) { return value < first_constant; }
constexpr bool is_constant(Value value) { return value && !is_variable(value); }

// The constants of a function, each held once, so that equal constants are equal Values.
class Constants {
public:
    // `bits` is cut to the type's width.
    Value get(Type type, uint64_t bits);

    Type type(Value constant) const { return entry(constant).type; }
    uint64_t bits(Value constant) const { return entry(constant).bits; }
    size_t size() const { return entries_.size(); }

private:
    struct Entry {
        uint64_t bits;
        Type type;
        bool operator==(const Entry&) const = default;
    };

    const Entry& entry(Value constant) const { return entries_[constant.index() - first_constant.index()]; }
    Value& bucket_of(const Entry& wanted);

    std::vector<Entry> entries_;
    std::vector<Value> buckets_;
};

struct VariableUse {
    Value variable;
    uint32_t index;    // among the instruction's variables
    uint32_t operand;  // of the operand that holds it
};

// An operand holds no variable (a constant), one (a value) or two (an address: a base and an index). Operands are
// stored as a flat row of fields in which only the first may be an address, so this is a loop over that row.
class Variables {
public:
    class Iterator {
    public:
        using value_type = VariableUse;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(Values fields, bool has_address) : fields_(fields), has_address_(has_address) { settle(); }

        VariableUse operator*() const {
            return {variable_, index_, static_cast<uint32_t>(place_) - (has_address_ && place_ > 0)};
        }
        Iterator& operator++() {
            ++place_;
            ++index_;
            settle();
            return *this;
        }
        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        bool operator==(const Iterator& other) const { return place_ == other.place_; }
        bool operator==(std::default_sentinel_t) const { return is_done_; }

    private:
        // Each way out sets the flag to a constant, so the compiler jumps from here into the loop's body or past it.
        void settle() {
            for (; place_ < fields_.size(); ++place_) {
                variable_ = fields_[place_];
                if (is_variable(variable_)) return;
            }
            is_done_ = true;
        }

        Values fields_;
        Value variable_;
        size_t place_ = 0;  // of the field
        uint32_t index_ = 0;
        bool has_address_ = false;
        bool is_done_ = false;
    };

    Variables(Values fields, bool has_address) : fields_(fields), has_address_(has_address) {}

    Iterator begin() const { return {fields_, has_address_}; }
    std::default_sentinel_t end() const { return {}; }

private:
    Values fields_;
    bool has_address_;
};

}  // namespace terac::ir
