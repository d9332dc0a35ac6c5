// The arithmetic of a random program. Operands are guarded so that no result is unspecified or approximate.
#include <cmath>

#include "harness/program_writer.h"

namespace terac::harness {

using ir::f32;
using ir::f64;
using ir::i1;
using ir::i32;
using ir::i64;

ir::Type ProgramWriter::integer_type() {
    switch (random_.below(10)) {
    case 0: return i1;
    case 1: return has(narrow_integers) ? ir::i8 : i32;
    case 2: return has(narrow_integers) ? ir::i16 : i32;
    case 3:
    case 4: return has(long_integers) ? i64 : i32;
    case 5: return has(odd_integers) ? Type::integer(random_.between(2, has(long_integers) ? 63 : 31)) : i32;
    default: return i32;
    }
}

ir::Type ProgramWriter::any_type() {
    if (has(doubles) && random_.one_in(6)) return f64;
    return has(floats) && random_.one_in(3) ? f32 : integer_type();
}

std::vector<ir::Type> ProgramWriter::some_types(unsigned most) {
    std::vector<Type> types(random_.below(most + 1));
    for (Type& type : types) type = any_type();
    return types;
}

void ProgramWriter::keep(const Name& name, Type type) { values_.push_back({name, type, random_.bits()}); }

// The value that scores best, so that taking others out of the program leaves the choice as it is.
ProgramWriter::Value& ProgramWriter::choose(Type wanted) {
    const uint64_t salt = random_.bits();
    const bool minds_type = !random_.one_in(6), minds_use = random_.one_in(has(pressure) ? 8 : 2);
    return *std::ranges::max_element(values_, {}, [&](const Value& value) {
        return std::tuple(minds_type && value.type == wanted, minds_use && !value.is_used,
                          Random(salt ^ value.id).bits());
    });
}

ProgramWriter::Name ProgramWriter::variable(Type type) {
    Value& value = choose(type);
    value.is_used = true;
    const Random before = random_;
    Name name = convert(value.name, value.type, type);
    random_ = before;
    return name;
}

ProgramWriter::Name ProgramWriter::operand(Type type) { return random_.one_in(5) ? literal(type) : variable(type); }

ProgramWriter::Name ProgramWriter::literal(Type type) {
    if (!type.is_float() || random_.one_in(4)) return concat(Hex{random_.edgy(type.bits())});
    return random_.among(
        {"0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "4.0", "0.1", "-3.75", "1e9", "1e-30", "inf", "nan"});
}

ProgramWriter::Name ProgramWriter::condition() {
    const Type type = any_type();
    if (type == i1) return variable(i1);
    if (type.is_float())
        return emit(random_.among({"feq", "fne", "flt", "fle", "fgt", "fge"}), type, {variable(type), operand(type)});
    if (random_.one_in(3)) {
        const Name bit = emit("and", type, {variable(type), concat(1 << random_.below(2))});
        return emit(random_.among({"eq", "ne"}), type, {bit, "0"});
    }
    const char* op = random_.among({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"});
    return emit(op, type, {variable(type), operand(type)});
}

ProgramWriter::Name ProgramWriter::to_bits(const Name& name, Type type) {
    if (!type.is_float()) return name;
    return emit("select", Type::integer(type.bits()), {emit("fne", type, {name, name}), "1", name});
}

ProgramWriter::Name ProgramWriter::convert(const Name& name, Type from, Type to) {
    if (from == to) return name;
    if (from.is_float() && to.is_float()) return emit("fconvert", to, {name});
    if (to.is_float() && !random_.one_in(4)) return emit(random_.among({"sitofp", "uitofp"}), to, {name});
    Name bits = to_bits(name, from);
    if (from.bits() == to.bits()) return bits;
    if (from.bits() > to.bits()) return emit("trunc", Type::integer(to.bits()), {bits});
    return emit(random_.among({"zext", "sext"}), Type::integer(to.bits()), {bits});
}

void ProgramWriter::mix(const Name& name, Type type) {
    Name word = to_bits(name, type);
    if (type.bits() > 32) {
        const Name wide = type.bits() == 64 ? word : emit("zext", i64, {word});
        word = emit("sub", i32, {emit("low", i32, {wide}), emit("high", i32, {wide})});
    } else if (type.bits() < 32) {
        word = emit("zext", i32, {word});
    }
    hash_ = emit("add", i32, {emit("fshl", i32, {hash_, hash_, "5"}), word});
}

void ProgramWriter::mix_unused(size_t first) {
    for (const Value& value : std::span(values_).subspan(first))
        if (!value.is_used) part(value.id, [&] { mix(value.name, value.type); });
}

void ProgramWriter::arithmetic() {
    const Type type = any_type();
    if (random_.one_in(8)) return keep(emit("select", type, {condition(), operand(type), operand(type)}), type);
    if (type.is_float()) return keep(float_operation(type), type);
    if (type == i1 && !random_.one_in(3)) return keep(condition(), type);
    keep(has(floats) && random_.one_in(10) ? float_to_integer(type) : integer_operation(type), type);
}

ProgramWriter::Name ProgramWriter::integer_operation(Type type) {
    const Name a = variable(type);
    switch (random_.below(has(division) ? 12 : 11)) {
    case 0:
    case 1: {
        const Name count = random_.one_in(3) ? variable(type) : concat(random_.below(type.bits()));
        const Name bounded = is_digit(count[0]) ? count : emit("urem", type, {count, concat(type.bits())});
        return emit(random_.among({"shl", "lshr", "ashr"}), type, {a, bounded});
    }
    case 2: return emit(random_.among({"smin", "smax", "umin", "umax"}), type, {a, operand(type)});
    case 3:
        if (random_.one_in(2)) return emit(random_.among({"umulhi", "smulhi"}), type, {a, operand(type)});
        return emit(random_.among({"fshl", "fshr"}), type, {a, operand(type), operand(type)});
    case 4:
        if (type.bits() % 16 == 0 && random_.one_in(4)) return emit("bswap", type, {a});
        return emit(random_.among({"clz", "ctz", "popcount", "bitreverse"}), type, {a});
    case 5: return emit(random_.among({"and", "or", "xor", "add", "mul"}), type, {a, literal(type)});
    case 11: {
        const Name b = random_.one_in(2) ? literal(type) : variable(type);
        const Name divisor = emit("select", type, {emit("eq", type, {b, "0"}), "1", b});
        return emit(random_.among({"udiv", "sdiv", "urem", "srem"}), type, {a, divisor});
    }
    default: return emit(random_.among({"add", "add", "sub", "mul", "and", "or", "xor"}), type, {a, operand(type)});
    }
}

ProgramWriter::Name ProgramWriter::float_operation(Type type) {
    const Name a = variable(type);
    switch (random_.below(10)) {
    case 0: return emit(random_.among({"fneg", "fabs"}), type, {a});
    case 1: return emit(random_.among({"floor", "ceil", "ftrunc", "rint"}), type, {a});
    case 2: return emit(random_.among({"fma", "fmuladd"}), type, {a, operand(type), operand(type)});
    // Either zero may be the lesser.
    case 3: return emit("fadd", type, {emit(random_.among({"fmin", "fmax"}), type, {a, operand(type)}), "0.0"});
    case 4:
        if (!has(division) || type == f32) return emit("fconvert", type, {emit("fconvert", ir::f16, {a})});
        return random_.one_in(3) ? emit("sqrt", type, {a}) : emit("fdiv", type, {a, operand(type)});
    default: return emit(random_.among({"fadd", "fsub", "fmul"}), type, {a, operand(type)});
    }
}

ProgramWriter::Name ProgramWriter::float_to_integer(Type type) {
    const Type from = has(doubles) && random_.one_in(2) ? f64 : f32;
    const bool is_signed = random_.one_in(2);
    const Name a = variable(from), size = emit("fabs", from, {a});
    const Name fits = emit("flt", from, {size, concat(std::ldexp(1.0, static_cast<int>(type.bits()) - is_signed))});
    return emit(is_signed ? "fptosi" : "fptoui", type, {emit("select", from, {fits, is_signed ? a : size, "0.0"})});
}

}  // namespace terac::harness
