// Selects what shaders and images add: interpolation, dot products, textures, indexed uniforms, kill and exports.
#include <algorithm>
#include <bit>

#include "codegen/selection.h"
#include "ir/texture.h"
#include "support/text.h"

namespace terac::codegen {
namespace {

using ir::Op;
using ir::Value;
using isa::AluOp;
using isa::CfOp;
using isa::ExportType;
using isa::FetchOp;
using Words = std::array<Operand, isa::channel_count>;

// By ir::TextureOp.
constexpr FetchOp fetch_ops[] = {
    FetchOp::SAMPLE,
    FetchOp::SAMPLE_L,
    FetchOp::SAMPLE_LB,
    FetchOp::SAMPLE_LZ,
    FetchOp::SAMPLE_G,
    FetchOp::SAMPLE_G_LB,
    FetchOp::SAMPLE_C,
    FetchOp::SAMPLE_C_L,
    FetchOp::SAMPLE_C_LB,
    FetchOp::SAMPLE_C_LZ,
    FetchOp::SAMPLE_C_G,
    FetchOp::SAMPLE_C_G_LB,
    FetchOp::GATHER4,
    FetchOp::GATHER4_C,
    FetchOp::GATHER4_O,
    FetchOp::GATHER4_C_O,
    FetchOp::LD,
    FetchOp::GET_TEXTURE_RESINFO,
    FetchOp::GET_NUMBER_OF_SAMPLES,
    FetchOp::GET_LOD,
    FetchOp::GET_GRADIENTS_H,
    FetchOp::GET_GRADIENTS_V,
};
static_assert(std::size(fetch_ops) == std::size(ir::texture_table));

constexpr uint32_t float_one = 0x3F800000;

void add_results(Selection& s, Inst& inst, Value first) {
    for (unsigned k = 0; k < isa::channel_count; ++k) inst.add_result(s.needed(first + k));
}

// Brings the words into one GPR, in any channels, for an instruction that has a swizzle. That can also give 0 and 1.0.
class Gathering {
public:
    Gathering(Selection& selection, std::span<Operand> words, bool takes_floats) : s_(selection), words_(words) {
        for (const Operand word : words) {
            const bool is_free =
                !word || word == Operand::constant(0) || (takes_floats && word == Operand::constant(float_one));
            if (!is_free && std::ranges::count(wanted_, word) == 0) wanted_.push_back(word);
        }
    }

    void run() {
        if (wanted_.size() == 1 && wanted_[0].var()) return;
        choose_tuple();
        // Those that cannot choose their channel go first.
        std::erase_if(wanted_, [&](Operand word) { return is_in(word, tuple_) || (is_fixed(word) && adopt(word)); });
        for (const Operand word : wanted_) {
            if (adopt(word)) continue;
            const Var copy = s_.temporary(s_.take_channel(tuple_, any_channel), tuple_);
            s_.emit(Inst::move(copy, word));
            std::ranges::replace(words_, word, Operand::of(copy));
        }
    }

private:
    Tuple tuple_of(Operand word) const { return word.var() ? s_.out.variables[word.var()].tuple : Tuple{}; }
    bool is_in(Operand word, Tuple tuple) const { return tuple_of(word) == tuple; }
    bool is_fixed(Operand word) const {
        return word.var() && std::has_single_bit(s_.out.variables[word.var()].channels);
    }

    // The GPR of one of the words, if the rest can join it there.
    void choose_tuple() {
        for (const Operand word : wanted_) {
            tuple_ = tuple_of(word);
            if (!tuple_) continue;
            const auto others = std::ranges::count_if(wanted_, [&](Operand other) { return !is_in(other, tuple_); });
            if (others <= std::popcount(s_.spare_channels(tuple_))) return;
        }
        tuple_ = s_.open_tuple(any_channel);
    }

    // Has the value computed where it is wanted.
    bool adopt(Operand word) {
        if (!word.var() || tuple_of(word)) return false;
        Variable& variable = s_.out.variables[word.var()];
        if ((variable.channels & s_.spare_channels(tuple_)) == 0) return false;
        variable = {s_.take_channel(tuple_, variable.channels), tuple_};
        return true;
    }

    Selection& s_;
    std::span<Operand> words_;
    std::vector<Operand> wanted_;
    Tuple tuple_;
};

// Adds the words as sources, each moved to its own channel of one GPR.
void add_in_order(Selection& s, Inst& inst, std::span<const Operand> words) {
    const Tuple tuple = s.out.add_tuple();
    for (unsigned k = 0; k < words.size(); ++k) {
        const Var copy = words[k] ? s.temporary(only(k), tuple) : Var{};
        if (copy) s.emit(Inst::move(copy, words[k]));
        inst.add_source(copy ? Operand::of(copy) : Operand{});
    }
}

isa::Fetch describe_texture(const Selection& s, Value value) {
    const ir::Texture texture = texture_of(s.in, value);
    isa::Fetch fetch{.op = fetch_ops[static_cast<size_t>(texture.op)],
                     .buffer = texture.resource,
                     .whole_quad = s.leads_to_gradient(value),
                     .sampler = texture.sampler,
                     .modifier = texture.component,
                     .normalized = texture.normalized};
    if (!supports(s.chip, fetch.op))
        throw Error(s.in[value].position, concat(s.chip.name, " cannot gather, as Evergreen and Cayman can"),
                    "take four samples at the texels' centres");
    if (s.in.signature.is_shader() && !is_derivative(texture.op)) {
        const shader::Sampler& sampler = s.interface().samplers[texture.resource];
        fetch.buffer = *sampler.resource;
        fetch.sampler = sampler.location;
    }
    for (unsigned axis = 0; axis < 3; ++axis)
        fetch.texel_offsets[axis] = static_cast<uint8_t>(texture.offsets[axis] & 31);
    return fetch;
}

void select_texture(Selection& s, Value value) {
    const isa::Fetch fetch = describe_texture(s, value);
    Inst inst{.kind = Kind::fetch, .unit = Unit::texture, .offset = static_cast<uint32_t>(s.out.textures.size())};
    s.out.textures.push_back(fetch);
    for (const Value operand : texture_operands(s.in, value)) inst.add_source(s.operand(operand));
    const bool takes_floats = fetch.op != FetchOp::LD && fetch.op != FetchOp::GET_TEXTURE_RESINFO;
    for (size_t first = 0; first < inst.source_count;) {
        const size_t count = texture_source_count(inst, first);
        Gathering(s, inst.sources().subspan(first, count), takes_floats && count != 2).run();
        first += count;
    }
    add_results(s, inst, value);
    // Before Cayman a gather's texels come in another order, which Mesa undoes in this way.
    const ir::TextureOp op = texture_of(s.in, value).op;
    if (op >= ir::TextureOp::gather && op <= ir::TextureOp::gather_c_o && !s.chip.is_cayman())
        std::ranges::rotate(inst.results().first(3), inst.results().begin() + 2);
    s.emit(inst);
}

void select_image_write(Selection& s, Value value) {
    Inst inst{.kind = Kind::export_,
              .rat_op = isa::RatOp::STORE_TYPED,
              .buffer = static_cast<uint8_t>(s.in[value].immediate),
              .unit = Unit::image,
              .footprint = {Memory::global, true}};
    const auto word = [&](unsigned index) { return s.operand(s.in.operand(value, index)); };
    add_in_order(s, inst, std::array{word(0), word(1), word(2)});
    add_in_order(s, inst, Words{word(3), word(4), word(5), word(6)});
    s.emit(inst);
}

// AR reaches the constant file, and cannot reach the kcache.
void select_uniform_row(Selection& s, Value value) {
    const uint32_t word = s.in[value].immediate % ir::block_words, block = s.in[value].immediate / ir::block_words;
    const Operand index = s.operand(s.in.operand(value, 0));
    if (s.interface().uses_constant_file) {
        for (unsigned k = 0; k < isa::channel_count; ++k) {
            if (!s.needed(value + k)) continue;
            Inst inst{.kind = Kind::array_read, .unit = Unit::constant_file, .offset = word + k};
            inst.add_source(index);
            inst.add_result(s.needed(value + k));
            s.emit(inst);
        }
        return;
    }
    Inst inst{.kind = Kind::fetch,
              .buffer = static_cast<uint8_t>(isa::first_block_resource(s.chip) + block),
              .bytes = 16,
              .unit = s.leads_to_gradient(value) ? Unit::quad_memory : Unit::memory,
              .offset = 4 * word};
    inst.add_source(s.in_register(index));
    add_results(s, inst, value);
    s.emit(inst);
}

// A channel has three read ports, and with no more reads than that in any channel there are always bank swizzles.
void select_dot(Selection& s, Value value) {
    constexpr unsigned ports = 3;
    const ir::Values fields = s.in.fields(value);
    const size_t size = fields.size() / 2;
    Inst inst{.op = ir::Product(s.in[value].immediate) == ir::Product::ieee ? AluOp::DOT4_IEEE : AluOp::DOT4};
    for (size_t k = 0; k < isa::channel_count; ++k)
        for (const size_t side : {size_t{0}, size})
            inst.add_source(k < size ? s.float_operand(fields[side + k], inst.op) : Operand::constant(0));
    s.fit_constants(inst);
    std::array<unsigned, isa::channel_count> reads = {};
    for (unsigned i = 0; i < inst.source_count; ++i) {
        Operand& source = inst.source_array[i];
        if (!source.var() || (i % 2 == 1 && source.var() == inst.source_array[i - 1].var())) continue;
        Channels open = 0;
        for (unsigned channel = 0; channel < isa::channel_count; ++channel)
            if (reads[channel] < ports) open |= only(channel);
        if (const Channels kept = open & s.out.variables[source.var()].channels) open = kept;
        const unsigned channel = (open & only(i / 2)) != 0 ? i / 2 : std::countr_zero(open);
        const bool is_square = i % 2 == 0 && source.var() == inst.source_array[i + 1].var();
        source = s.in_register(source, only(channel));
        if (is_square) inst.source_array[i + 1].bits = source.bits;
        ++reads[channel];
    }
    inst.add_result(s.var(value));
    s.emit(inst);
}

void select_cube(Selection& s, Value value) {
    Inst inst{.op = AluOp::CUBE};
    for (const Value field : s.in.fields(value)) inst.add_source(s.float_operand(field, inst.op));
    add_results(s, inst, value);
    s.emit(inst);
}

// Collects a shader's exports. The hardware waits for one of each type that its stage has, marked as the last.
class Exports {
public:
    explicit Exports(Selection& selection) : s_(selection) {}

    void add(const shader::Output& output, Words words) {
        using enum shader::Output::Role;
        switch (output.role) {
        case position: return add(ExportType::position, isa::first_position_export + output.location, words);
        case varying: return add(ExportType::parameter, output.index, words);
        case color: return add(ExportType::pixel, output.location, words);
        case depth: return add(ExportType::pixel, isa::depth_export, words);
        case stream: return add_stream(output, words);
        }
    }

    void finish(ExportType type, unsigned first_base) {
        const auto is_wanted = [&](const isa::CfInst& inst) {
            return inst.op == CfOp::EXPORT && inst.output.type == static_cast<uint8_t>(type);
        };
        const auto is_first = [&](const isa::CfInst& inst) {
            return is_wanted(inst) && inst.output.array_base != isa::depth_export;
        };
        std::vector<isa::CfInst>& exports = s_.out.exports;
        if (std::ranges::none_of(exports, is_first)) add(type, first_base, {});
        std::find_if(exports.rbegin(), exports.rend(), is_wanted)->op = CfOp::EXPORT_DONE;
    }

    void emit() {
        for (const Inst& inst : insts_) s_.emit(inst);
    }

private:
    Inst& begin(CfOp op, const isa::Export& output) {
        const auto index = static_cast<uint32_t>(s_.out.exports.size());
        s_.out.exports.push_back({.op = op, .output = output});
        return insts_.emplace_back(
            Inst{.kind = Kind::export_, .unit = Unit::pipeline, .offset = index, .footprint = {Memory::global, true}});
    }

    void add(ExportType type, unsigned base, Words words) {
        Gathering(s_, words, true).run();
        Inst& inst =
            begin(CfOp::EXPORT, {.type = static_cast<uint8_t>(type), .array_base = static_cast<uint16_t>(base)});
        for (const Operand word : words) inst.add_source(word);
    }

    // The fields are Mesa's, which has no element of three words.
    void add_stream(const shader::Output& output, const Words& words) {
        constexpr uint16_t unbounded = 0xFFF;
        const CfOp first = s_.chip.generation < isa::Generation::evergreen ? CfOp::MEM_STREAM0 : CfOp::MEM_STREAM0_BUF0;
        const auto element_size = static_cast<uint8_t>(output.format.size == 3 ? 3 : output.format.size - 1);
        add_in_order(s_,
                     begin(CfOp(static_cast<unsigned>(first) + output.location),
                           {.element_size = element_size, .array_base = output.index, .array_size = unbounded}),
                     words);
    }

    Selection& s_;
    std::vector<Inst> insts_;
};

// INTERP_X and INTERP_Z take two slots for the first word of a half, and the others four slots for both words.
void interpolate(Selection& s, const shader::Input& input, std::span<const Var> words, unsigned parameter) {
    const Operand source = Operand::special(static_cast<uint16_t>(isa::sel::parameter + parameter));
    if (input.interpolation == shader::Interpolation::flat) {
        for (const Var word : words)
            if (word) s.emit(AluOp::INTERP_LOAD_P0, word, {source});
        return;
    }
    const std::vector<shader::Interpolation>& pairs = s.interface().barycentrics;
    const auto pair = static_cast<uint32_t>(std::ranges::find(pairs, input.interpolation) - pairs.begin());
    for (const unsigned first : {0, 2}) {
        if (!words[first] && !words[first + 1]) continue;
        const AluOp op = words[first + 1] ? (first == 0 ? AluOp::INTERP_XY : AluOp::INTERP_ZW)
                                          : (first == 0 ? AluOp::INTERP_X : AluOp::INTERP_Z);
        const Operand j = s.launch_register(pair / 2, pair % 2 * 2 + 1), i = s.launch_register(pair / 2, pair % 2 * 2);
        Inst inst = Inst::alu(op, {}, {j, i, source});
        for (unsigned k = 0; k < isa::channel_count; ++k) inst.add_result(k / 2 == first / 2 ? words[k] : Var{});
        s.emit(inst);
    }
}

}  // namespace

void select_graphics(Selection& s, Value value) {
    bool is_needed = false;
    for (unsigned k = 0; k < s.in[value].results; ++k) is_needed |= static_cast<bool>(s.needed(value + k));
    if (s.in.is(value, Op::write_image)) return select_image_write(s, value);
    if (!is_needed) return;
    switch (s.in[value].op) {
    case Op::texture: return select_texture(s, value);
    case Op::uniform_row: return select_uniform_row(s, value);
    case Op::dot: return select_dot(s, value);
    case Op::cube: return select_cube(s, value);
    default: internal_error("select", info(s.in[value].op).name);
    }
}

void select_shader_start(Selection& s) {
    unsigned parameter = 0;
    for (size_t index = 0; index < s.interface().inputs.size(); ++index)
        if (const shader::Input& input = s.interface().inputs[index]; !input.gpr)
            interpolate(s, input, s.interpolated(index), parameter++);
}

void select_shader_end(Selection& s, ir::Block block) {
    const std::vector<shader::Output>& outputs = s.interface().outputs;
    std::vector<Words> words(outputs.size());
    Value killed;
    for (const Value value : s.in.body(block)) {
        const uint32_t place = s.in[value].immediate;
        if (s.in.is(value, Op::output)) words[place / 4][place % 4] = s.operand(s.in.operand(value, 0));
        if (s.in.is(value, Op::kill)) killed = s.in.operand(value, 0);
    }
    Exports exports(s);
    for (size_t index = 0; index < outputs.size(); ++index) exports.add(outputs[index], words[index]);
    if (s.in.signature.stage == Stage::vertex) {
        exports.finish(ExportType::position, isa::first_position_export);
        exports.finish(ExportType::parameter, 0);
    } else {
        exports.finish(ExportType::pixel, 0);
    }
    if (killed) select_kill(s, killed);
    exports.emit();
}

}  // namespace terac::codegen
