#include "ir/interpreter.h"

#include <algorithm>

#include "ir/arguments.h"
#include "ir/evaluate.h"
#include "ir/evaluate_graphics.h"
#include "ir/images.h"
#include "ir/poison.h"
#include "ir/spelling.h"
#include "support/text.h"

namespace terac::ir {
namespace {

constexpr size_t max_call_depth = 1000;
// Objects lie this far apart, so that an access out of bounds lands in none.
constexpr uint32_t gap = 1 << 16;
// A constant pointer may also point into the global pool, which lies below.
constexpr uint32_t first_table = 0xC0000000;

// The objects of one space, by rising address.
using Objects = std::vector<Buffer>;

uint32_t place(Objects& objects, uint32_t first, Memory memory) {
    const uint32_t address =
        objects.empty() ? first : align_up(objects.back().address + objects.back().memory.size(), gap) + gap;
    objects.push_back({.address = address, .memory = std::move(memory)});
    return address;
}

Datum read(const Memory& memory, uint32_t offset, unsigned bytes) {
    Datum datum;
    for (unsigned i = bytes; i-- > 0;)
        datum = {datum.bits << 8 | memory.bytes[offset + i], datum.poison << 8 | memory.poison[offset + i]};
    return datum;
}

// A place in an object.
struct Cursor {
    Memory& memory;
    uint32_t offset;

    Datum read(unsigned bytes) const { return ir::read(memory, offset, bytes); }
    void write(unsigned bytes, Datum datum) const {
        for (unsigned i = 0; i < bytes; ++i) {
            memory.bytes[offset + i] = static_cast<uint8_t>(datum.bits >> 8 * i);
            memory.poison[offset + i] = static_cast<uint8_t>(datum.poison >> 8 * i);
        }
    }
    Cursor operator+(size_t bytes) const { return {memory, static_cast<uint32_t>(offset + bytes)}; }
};

struct Frame {
    const Function* function;
    size_t first_datum;
    size_t first_object;
    Block block = entry_block;
    Value next;  // in a caller, its call
};

struct WorkItem {
    Grid::Size id{};
    std::vector<Frame> frames;
    std::vector<Datum> data;  // by frame and variable; after the last return, the results
    Objects allocas;
    size_t number = 0;  // of a vertex or a pixel, in its batch
};

class Interpreter {
public:
    Interpreter(const Module& module, Dispatch& dispatch, uint64_t step_limit)
        : module_(module), dispatch_(dispatch), step_limit_(step_limit) {
        arguments_.push_back({.memory = dispatch.arguments});
        locals_.push_back({.memory = Memory::undefined(dispatch.shared_bytes)});
        for (const Variable& variable : module.variables) {
            std::vector<uint8_t> bytes = variable.bytes;
            bytes.resize(variable.size);
            addresses_.add(place(variable.space == Space::local ? locals_ : tables_, first_table, Memory(bytes)));
        }
        for (const Symbol symbol : module.variables.ids()) {
            for (const auto [offset, target] : module.variables[symbol].pointers) {
                const Cursor word{object_before(tables_, addresses_[symbol])->memory, offset};
                word.write(4, {word.read(4).bits + addresses_[target]});
            }
        }
    }

    void run_kernel(const Function& kernel) {
        const std::vector<Datum> arguments = read_arguments(kernel.signature);
        const Grid::Size groups = dispatch_.grid.groups();
        for (group_[2] = 0; group_[2] < groups[2]; ++group_[2])
            for (group_[1] = 0; group_[1] < groups[1]; ++group_[1])
                for (group_[0] = 0; group_[0] < groups[0]; ++group_[0]) run_group(kernel, arguments);
    }

    // Returns what the last work-item to end has returned.
    const std::vector<Datum>& run_group(const Function& function, std::span<const Datum> arguments) {
        steps_left_ = step_limit_;
        for (Buffer& local : locals_) std::ranges::fill(local.memory.poison, 0xFF);
        std::vector<WorkItem> waiting;
        for (uint32_t index = 0; index < dispatch_.grid.group_size(); ++index) {
            item_.id = dispatch_.grid.local_id(index);
            item_.data.clear();
            enter(function, arguments);
            if (!run()) waiting.push_back(std::exchange(item_, {}));
        }
        while (!waiting.empty()) {
            for (WorkItem& item : std::exchange(waiting, {})) {
                item_ = std::move(item);
                if (!run()) waiting.push_back(std::exchange(item_, {}));
            }
        }
        return item_.data;
    }

    std::vector<shader::Outcome> run_shader(const Function& shader, const shader::Bindings& bindings,
                                            const shader::Batch& batch) {
        shader_ = &shader.signature;
        bindings_ = &bindings;
        batch_ = &batch;
        outcomes_.assign(batch.size(), {std::vector(shader_->interface.outputs.size(), undefined_vec4)});
        const size_t together = shader_->stage == Stage::pixel ? 4 : 1;
        for (size_t first = 0; first < batch.size(); first += together) {
            steps_left_ = step_limit_;
            std::vector<WorkItem> items;
            for (size_t number = first; number < first + together; ++number) {
                item_ = {.number = number};
                enter(shader, {});
                items.push_back(std::move(item_));
            }
            while (!items.empty()) run_hindmost(items);
        }
        return std::move(outcomes_);
    }

private:
    // The pixels of a quad stop before each gradient and each branch, and those that are furthest behind go on. So they
    // come together where the hardware's lanes do.
    void run_hindmost(std::vector<WorkItem>& items) {
        const auto is_behind = [](const WorkItem& a, const WorkItem& b) {
            return std::ranges::lexicographical_compare(a.frames, b.frames, {}, &Frame::next, &Frame::next);
        };
        std::ranges::stable_sort(items, is_behind);
        const auto end = std::ranges::upper_bound(items, items[0], is_behind);
        quad_.fill(undefined_vec4);
        for (WorkItem& item : std::span(items.begin(), end)) {
            std::swap(item_, item);
            resume();
            if (needs_quad(*f_, frame().next)) {
                gather(f_->fields(frame().next));
                quad_[item_.number % 4] = to_vec4(passed_);
            }
            std::swap(item_, item);
        }
        for (WorkItem& item : std::span(items.begin(), end)) {
            std::swap(item_, item);
            run();
            std::swap(item_, item);
        }
        std::erase_if(items, [](const WorkItem& item) { return item.frames.empty(); });
    }

    bool waits_for_quad() {
        return shader_->stage == Stage::pixel && !item_.frames.empty() &&
               (needs_quad(*f_, frame().next) || is_terminator((*f_)[frame().next].op));
    }

    void give(Value first, const Vec4& words) {
        for (unsigned k = 0; k < (*f_)[first].results; ++k)
            slot(first + k) = {words.bits[k], words.defines(k) ? 0 : i32.mask()};
    }

    // Beyond what is bound it is undefined, and no fault: an index may be computed by pixels that do not use it.
    Vec4 uniforms(uint32_t place, int64_t rows) const {
        const Memory& block = bindings_->blocks[place / block_words];
        Vec4 words = undefined_vec4;
        for (unsigned k = 0; k < 4; ++k) {
            const int64_t at = 4 * (place % block_words + 4 * rows + k);
            if (at < 0 || at + 4 > block.size()) continue;
            const Datum word = read(block, static_cast<uint32_t>(at), 4);
            words.set(k, static_cast<uint32_t>(word.bits), word.poison == 0);
        }
        return words;
    }

    Vec4 texture(const Texture& texture) {
        if (is_derivative(texture.op)) return evaluate_derivative(texture.op, quad_);
        if (texture.resource >= bindings_->textures.size() ||
            bindings_->textures[texture.resource].image.levels.empty())
            fail("no texture is bound to this sampler");
        const shader::Texture& bound = bindings_->textures[texture.resource];
        return evaluate_texture(texture, bound.image, bound.sampler, std::span(passed_).first(passed_.size() - 1),
                                quad_);
    }

    void graphics(Value value, const Inst& inst) {
        gather(f_->fields(value));
        if (inst.op == Op::dot) {
            slot(value) = evaluate_dot(Product(inst.immediate), passed_);
            return;
        }
        if (inst.op == Op::cube) return give(value, evaluate_cube(passed_));
        if (!shader_ || inst.op == Op::write_image)
            fail(concat("'", info(inst.op).name, "' cannot be interpreted here"));
        shader::Outcome& outcome = outcomes_[item_.number];
        const uint32_t port = inst.immediate / 4, component = inst.immediate % 4;
        switch (inst.op) {
        case Op::input: {
            const Vec4 input = batch_->input(shader_->interface, port, item_.number);
            slot(value) = {input.bits[component], input.defines(component) ? 0 : i32.mask()};
            return;
        }
        case Op::uniform: return give(value, uniforms(inst.immediate, 0));
        case Op::uniform_row:
            return give(value, passed_[0].poison != 0 ? undefined_vec4
                                                      : uniforms(inst.immediate, sign_extend(passed_[0].bits, 32)));
        case Op::texture: return give(value, texture(texture_of(*f_, value)));
        case Op::output:
            return outcome.outputs[port].set(component, static_cast<uint32_t>(passed_[0].bits), passed_[0].poison == 0);
        default: outcome.is_killed |= defined(f_->operand(value, 0), "a kill") != 0;
        }
    }

    std::vector<Datum> read_arguments(const Signature& signature) {
        const ArgumentLayout layout = lay_out_arguments(signature);
        implicit_ = layout.implicit;
        if (implicit_ > dispatch_.arguments.size())
            throw Error(signature.position, "the launch gives fewer arguments than the kernel takes");
        std::vector<Datum> arguments;
        for (size_t i = 0; i < layout.places.size(); ++i) {
            const Type type = signature.parameters[i].type;
            const auto [offset, size] = layout.places[i];
            const Datum datum =
                type.space() == Space::argument ? Datum{offset} : Cursor{dispatch_.arguments, offset}.read(size);
            arguments.push_back({datum.bits & type.mask(), datum.poison & type.mask()});
        }
        return arguments;
    }

    Frame& frame() { return item_.frames.back(); }
    Datum& slot(Value variable) { return slots_[variable.index()]; }
    Datum get(Value value) { return is_variable(value) ? slot(value) : Datum{value ? f_->ones(value) : 0}; }

    void gather(Values values) {
        passed_.clear();
        for (const Value value : values) passed_.push_back(get(value));
    }

    [[noreturn]] void fail(std::string message) {
        const auto triple = [](const Grid::Size& id) { return concat('(', id[0], ", ", id[1], ", ", id[2], ')'); };
        if (shader_)
            throw Error((*f_)[frame().next].position, std::move(message),
                        concat("in '", f_->signature.name, "', ", stage_names[static_cast<size_t>(shader_->stage)], ' ',
                               item_.number));
        throw Error(
            (*f_)[frame().next].position, std::move(message),
            concat("in '", f_->signature.name, "', work-item ", triple(item_.id), " of group ", triple(group_)));
    }

    void resume() {
        f_ = frame().function;
        slots_ = item_.data.data() + frame().first_datum;
    }

    void enter(const Function& function, std::span<const Datum> arguments) {
        const Signature& signature = function.signature;
        if (!function.is_defined()) throw Error(signature.position, concat("'", signature.name, "' is not defined"));
        if (item_.frames.size() == max_call_depth) fail(concat("calls nest more than ", max_call_depth, " deep"));
        item_.frames.push_back(
            {&function, item_.data.size(), item_.allocas.size(), entry_block, Value(arguments.size())});
        item_.data.insert(item_.data.end(), arguments.begin(), arguments.end());
        item_.data.resize(frame().first_datum + function.insts().size());
        resume();
    }

    void leave(Value inst) {
        gather(f_->fields(inst));
        item_.data.resize(frame().first_datum);
        item_.allocas.resize(frame().first_object);
        item_.frames.pop_back();
        if (item_.frames.empty()) {
            item_.data = passed_;
            return;
        }
        resume();
        std::ranges::copy(passed_, &slot(frame().next));
        frame().next = frame().next + 1;
    }

    void follow(uint32_t side) {
        const Edge edge{frame().block, side};
        gather(f_->arguments(edge));
        frame().block = f_->target(edge);
        const Value first = (*f_)[frame().block].first;
        std::ranges::copy(passed_, &slot(first));
        frame().next = first + passed_.size();
    }

    // Runs the work-item to its end, or to a barrier, where it returns false.
    bool run() {
        for (resume(); !item_.frames.empty();) {
            const Value value = frame().next;
            const Inst& inst = (*f_)[value];
            if (steps_left_-- == 0) fail(concat("the program is still running after ", step_limit_, " instructions"));
            switch (inst.op) {
            case Op::jump: follow(0); break;
            case Op::branch: follow(defined(f_->operand(value, 0), "a branch") != 0 ? 0 : 1); break;
            case Op::return_: leave(value); break;
            case Op::unreachable: fail("'unreachable' is reached");
            case Op::call:
                gather(f_->fields(value));
                enter(module_.functions[FunctionId(inst.immediate)], passed_);
                break;
            default:
                execute(value, inst);
                frame().next = value + 1;
                if (inst.op == Op::barrier) return false;
            }
            if (shader_ && waits_for_quad()) return false;
        }
        return true;
    }

    void execute(Value value, const Inst& inst) {
        if (is_arithmetic(inst.op)) {
            const Values fields = f_->fields(value);
            const auto operand = [&](size_t index) { return index < fields.size() ? get(fields[index]) : Datum{}; };
            slot(value) = evaluate(inst.op, inst.type, f_->type(fields[0]), operand(0), operand(1), operand(2));
        } else if (is_access(inst.op)) {
            access(value, inst);
        } else if (is_image_access(inst.op)) {
            access_image(value, inst);
        } else if (is_graphics(inst.op)) {
            graphics(value, inst);
        } else if (inst.op == Op::alloca) {
            // In a loop it gives the same bytes each time.
            if (slot(value).bits == 0) slot(value) = {place(item_.allocas, gap, Memory::undefined(inst.immediate))};
        } else if (inst.op != Op::result && inst.results != 0) {
            slot(value) = source(inst);
        }
    }

    Datum source(const Inst& inst) {
        const Grid& grid = dispatch_.grid;
        switch (inst.op) {
        case Op::local_id: return {item_.id[inst.immediate]};
        case Op::group_id: return {group_[inst.immediate]};
        case Op::local_size: return {grid.local[inst.immediate]};
        case Op::group_count: return {grid.groups()[inst.immediate]};
        case Op::global_size: return {grid.global[inst.immediate]};
        case Op::implicit: return {implicit_};
        case Op::argument: return find(Space::argument, 4 * inst.immediate, 4).read(4);
        case Op::symbol: return {addresses_[Symbol(inst.immediate)]};
        default: internal_error("the interpreter", info(inst.op).name);
        }
    }

    uint32_t defined(Value value, std::string_view user) {
        const Datum datum = get(value);
        if (datum.poison != 0) fail(concat(user, " depends on an undefined value"));
        return static_cast<uint32_t>(datum.bits);
    }

    static Buffer* object_before(Objects& objects, uint32_t address) {
        const auto after = std::ranges::upper_bound(objects, address, {}, &Buffer::address);
        return after == objects.begin() ? nullptr : &after[-1];
    }

    Objects& objects_of(Space space, uint32_t address) {
        switch (space) {
        case Space::global: return dispatch_.buffers;
        case Space::constant: return address >= first_table ? tables_ : dispatch_.buffers;
        case Space::local: return locals_;
        case Space::private_: return item_.allocas;
        case Space::argument: return arguments_;
        default: fail(concat("lowered accesses to ", name_of(space), " memory cannot be interpreted"));
        }
    }

    Cursor find(Space space, uint32_t address, uint32_t bytes) {
        Buffer* object = object_before(objects_of(space, address), address);
        if (!object) fail(concat(name_of(space), " address ", Hex{address}, " points at nothing"));
        const uint32_t offset = address - object->address;
        if (uint64_t{offset} + bytes > object->memory.size())
            fail(concat("an access of ", bytes, " bytes is out of bounds: it starts ", offset, " bytes into a ",
                        name_of(space), " object of ", object->memory.size()));
        return {object->memory, offset};
    }

    void access(Value value, const Inst& inst) {
        const auto [base, index, offset] = f_->address(value);
        const uint32_t address = defined(base, "an address") + defined(index, "an address") + offset;
        const Cursor at = find(inst.space, address, f_->access_bytes(value));
        // Arguments are aligned from the first of them, which lies at a multiple of 4 and no more.
        if (address % (inst.space == Space::argument ? std::min(inst.alignment(), 4U) : inst.alignment()) != 0)
            fail(concat(name_of(inst.space), " address ", Hex{address}, " is not aligned to ", inst.alignment()));
        const unsigned bytes = f_->element(value).bytes();
        const Values data = f_->data(value);
        for (unsigned k = 0; k < inst.results; ++k) slot(value + k) = (at + k * bytes).read(bytes);
        if (inst.op == Op::store) {
            for (size_t k = 0; k < data.size(); ++k) (at + k * bytes).write(bytes, get(data[k]));
        } else if (is_atomic(inst.op)) {
            at.write(4, atomic(inst.op, slot(value), get(data.front()), get(data.back())));
        }
    }

    void access_image(Value value, const Inst& inst) {
        const uint32_t offset = defined(f_->operand(value, 0), "the choice of an image");
        const auto bound = std::ranges::find(dispatch_.images, offset, &BoundImage::offset);
        if (bound == dispatch_.images.end()) fail("this is no image");
        gather(f_->fields(value).subspan(1));
        try {
            const Texel texel = evaluate_image_access(inst.op, *bound, passed_);
            for (unsigned k = 0; k < inst.results; ++k)
                slot(value + k) = {texel.bits[k], texel.defines(k) ? 0 : i32.mask()};
        } catch (const Error& error) {
            fail(error.what());
        }
    }

    static Datum atomic(Op op, Datum old, Datum a, Datum b) {
        const auto bits = [](Datum datum) { return static_cast<uint32_t>(datum.bits); };
        const uint64_t result = evaluate_atomic(op, bits(old), bits(a), bits(b));
        if (op == Op::atomic_swap) return a;
        if (op == Op::atomic_merge && a.poison == 0) return {result, (old.poison & ~a.bits) | b.poison};
        return {result, (old.poison | a.poison | b.poison) != 0 ? i32.mask() : 0};
    }

    const Module& module_;
    Dispatch& dispatch_;
    const uint64_t step_limit_;
    uint64_t steps_left_ = 0;
    Objects arguments_, tables_, locals_;
    IdVector<Symbol, uint32_t> addresses_;
    uint32_t implicit_ = Dispatch::first_argument;
    Grid::Size group_{};
    WorkItem item_;
    // Of the work-item's latest frame.
    const Function* f_ = nullptr;
    Datum* slots_ = nullptr;
    std::vector<Datum> passed_;  // along an edge, or into or out of a call
    // Null, unless a shader runs.
    const Signature* shader_ = nullptr;
    const shader::Bindings* bindings_ = nullptr;
    const shader::Batch* batch_ = nullptr;
    std::vector<shader::Outcome> outcomes_;
    QuadOperands quad_;
};

}  // namespace

void interpret(const Module& module, const Function& kernel, Dispatch& dispatch, uint64_t step_limit) {
    Interpreter(module, dispatch, step_limit).run_kernel(kernel);
}

std::vector<shader::Outcome> interpret(const Module& module, const Function& shader, const shader::Bindings& bindings,
                                       const shader::Batch& batch, uint64_t step_limit) {
    Dispatch none;
    return Interpreter(module, none, step_limit).run_shader(shader, bindings, batch);
}

std::vector<std::optional<uint64_t>> interpret(const Module& module, const Function& function,
                                               std::span<const uint64_t> arguments, uint64_t step_limit) {
    const Signature& signature = function.signature;
    if (arguments.size() != signature.parameters.size())
        throw Error(signature.position, concat("'", signature.name, "' takes ", signature.parameters.size(),
                                               " arguments, not ", arguments.size()));
    std::vector<Datum> data(arguments.size());
    for (size_t i = 0; i < data.size(); ++i) data[i].bits = arguments[i] & signature.parameters[i].type.mask();

    // The nine counts and sizes are 1, and so is the number of dimensions. The global offset follows them.
    Dispatch dispatch{.arguments = Memory(std::vector<uint8_t>(Dispatch::first_argument + 16))};
    for (uint32_t at = 0; at <= Dispatch::first_argument; at += 4) dispatch.arguments.bytes[at] = 1;

    Interpreter interpreter(module, dispatch, step_limit);
    std::vector<std::optional<uint64_t>> results;
    for (const Datum result : interpreter.run_group(function, data))
        results.push_back(result.poison == 0 ? std::optional(result.bits) : std::nullopt);
    return results;
}

}  // namespace terac::ir
