// The counted loops of a random program: what the unroller and the loop vectorizer work on. Beside its counter, such a
// loop numbers its turns, and its accesses walk through objects by that number.
#include <utility>

#include "harness/program_writer.h"

namespace terac::harness {

using ir::i32;

// The counter moves `turns` steps from where it starts, and stops short of either end of its range.
ProgramWriter::Counter ProgramWriter::new_counter(unsigned most_turns) {
    const Type type = has(long_integers) && random_.one_in(5) ? ir::i64 : i32;
    const bool is_fixed = random_.one_in(5), is_signed = random_.one_in(2), goes_down = random_.one_in(3);
    const auto small = [&](uint32_t limit) {
        return is_fixed || random_.one_in(4) ? concat(random_.below(limit))
                                             : emit("urem", type, {variable(type), concat(limit)});
    };
    const uint64_t least = is_signed ? type.sign_bit() : 0, margin = 200;
    const uint64_t middle = random_.among<uint64_t>({least + margin, least - margin, (least ^ type.sign_bit()) - 8});
    const Name size = random_.one_in(2) ? "1" : emit("add", type, {small(7), "1"});
    const Name step = goes_down ? emit("sub", type, {"0", size}) : size;
    Counter counter{type, emit("add", type, {small(16), concat(Hex{middle & type.mask()})})};
    std::tie(counter.op, counter.step) = random_.one_in(4) ? std::pair("sub", emit("sub", type, {"0", step}))
                                                           : std::pair(is_signed ? "add.nsw" : "add", step);

    counter.tests_next = !random_.one_in(3);
    const Name steps = emit("add", type, {small(most_turns), counter.tests_next ? "1" : "0"});
    const Name last = emit("add", type, {counter.start, emit("mul", type, {steps, step})});
    const uint32_t kind = random_.below(3);
    counter.test = kind == 0 ? "ne" : concat(is_signed ? 's' : 'u', goes_down ? 'g' : 'l', kind == 1 ? 't' : 'e');
    const Name short_of = emit("add", type, {emit("urem", type, {small(8), size}), kind == 2 ? "1" : "0"});
    counter.bound = kind == 0 ? last : emit(goes_down ? "add" : "sub", type, {last, short_of});
    return counter;
}

void ProgramWriter::counted_loop() {
    const unsigned most_turns = repeats_ == 1 ? random_.among({4U, 7U, 13U, 20U}) : 4;
    const Counter counter = new_counter(most_turns);
    repeats_ *= most_turns;
    const Name loop = fresh('b'), done = fresh('b'), count = fresh('n'), turn = fresh('n'), slide = variable(i32);
    const Name sum = fresh(), before = fresh(), first_sum = operand(i32), first_before = operand(i32);
    line("jump ", loop, '(', hash_, ", ", counter.start, ", 0, ", first_sum, ", ", first_before, ')');
    append(body_, loop, '(', hash_ = fresh('h'), ": i32, ", count, ": ", name_of(counter.type), ", ", turn, ": i32, ",
           sum, ": i32, ", before, ": i32):\n");

    const size_t first_value = values_.size();
    const std::vector<Label> exits = std::exchange(exits_, {});
    keep(count, counter.type);
    if (random_.one_in(4)) keep(before, i32);
    walk({turn, most_turns, emit("and", i32, {slide, "1"})}, 0, 2);
    const char* op = random_.among({"add", "sub", "xor", "or", "and", "mul", "smin", "umax"});
    const Name next_sum = emit(op, i32, {sum, variable(i32)}), next_before = variable(i32);
    if (!random_.one_in(4)) mix_unused(first_value);
    exits_ = exits;

    const Name next = emit(counter.op, counter.type, {count, counter.step});
    const Name more = emit(counter.test, counter.type, {counter.tests_next ? next : count, counter.bound});
    const std::string again = concat(loop, '(', hash_, ", ", next, ", ", emit("add", i32, {turn, "1"}), ", ", next_sum,
                                     ", ", next_before, ')');
    line("branch ", more, ", ", again, ", ", done);
    append(body_, done, ":\n");
    keep(next_sum, i32);
}

void ProgramWriter::walk(const Walk& turns, unsigned index, unsigned depth) {
    part(200 + index, [&] {
        for (unsigned count = random_.between(1, 5); count-- > 0;) {
            part(count, [&] {
                const uint32_t kind = random_.below(16);
                if (kind < 7) return walking_access(turns);
                if (kind == 7) return random_.one_in(2) && has(atomics) ? atomic_statement() : memory_statement();
                if (kind > 10 || depth == 0) return arithmetic();
                walking_if(turns, depth - 1);
            });
        }
    });
}

void ProgramWriter::walking_if(const Walk& turns, unsigned depth) {
    const Label join = new_label();
    const Name test = condition(), hash = hash_;
    const std::array arms{fresh('b'), fresh('b')};
    const unsigned arm_count = random_.between(1, 2);
    const std::string otherwise = arm_count == 2 ? arms[1] : edge(join);
    line("branch ", test, ", ", arms[0], ", ", otherwise);
    for (unsigned index = 0; index < arm_count; ++index) {
        const Scope scope = open_scope();
        append(body_, arms[index], ":\n");
        hash_ = hash;
        walk(turns, index, depth);
        mix_unused(scope.values);
        line("jump ", edge(join));
        close_scope(scope);
    }
    begin(join);
}

// It goes up or down by a few elements a turn. Some lanes may stand still, or start an element further on.
void ProgramWriter::walking_access(const Walk& turns) {
    const bool stores = random_.one_in(3), is_writable = stores || random_.one_in(2);
    const Object* object = choose_object(
        [&](const Object& other) { return (other.is_writable || !is_writable) && other.size > turns.most + 1; });
    if (!object) return;
    const uint32_t bytes = object->alignment >= 4 && object->size > 4 * (turns.most + 1) ? 4 : 1;
    const uint32_t elements = object->size / bytes - 1, pace = elements > 2 * turns.most && random_.one_in(4) ? 2 : 1;
    const uint32_t span = pace * (turns.most - 1), first = random_.below(std::min(elements - span, 10U));
    Name element = emit("mul", i32, {turns.turn, random_.one_in(6) ? turns.bit : concat(pace)});
    if (random_.one_in(5)) element = emit("sub", i32, {concat(span), element});
    if (random_.one_in(4)) element = emit("add", i32, {element, turns.bit});
    const Name offset = emit("mul", i32, {element, concat(bytes)});
    const Name at = concat('[', object->pointer, " + ", offset, " + ", first * bytes, ']');
    const Type type = Type::integer(8 * bytes);
    if (!stores) return keep(emit("load", type, {at}), type);
    const Name value = operand(type);
    line("store ", name_of(type), ' ', at, ", ", value);
}

}  // namespace terac::harness
