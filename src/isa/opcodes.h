// The opcodes of all four encodings. Each is one row of a .def file, from which come its enumerator, its name and all
// that the encoder, the assembler, the checker and the packer know of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/chip.h"

namespace terac::isa {

#define ROW(name, ...) name,
enum class AluOp : uint8_t {
#include "isa/alu_ops.def"
};
enum class LdsOp : uint8_t {
#include "isa/lds_ops.def"
};
enum class CfOp : uint8_t {
#include "isa/cf_ops.def"
};
enum class RatOp : uint8_t {
#include "isa/rat_ops.def"
};
enum class FetchOp : uint8_t {
#include "isa/fetch_ops.def"
};
#undef ROW

template <class T>
struct PerGeneration {
    std::array<T, generation_count> values;
    constexpr T operator[](Generation generation) const { return values[static_cast<unsigned>(generation)]; }
};

// The code of an opcode that a generation lacks.
constexpr uint8_t no_code = 255;

// OP3 has no ABS, OMOD, write mask or predicate update.
enum class AluForm : uint8_t { op2, op3 };

// Where in a group an opcode may stand.
enum class Slots : uint8_t {
    none,
    any,
    vector,
    trans,
    x,
    w,
    x_or_y,
    not_w,
    pair,  // two instructions, in xy or in zw
    pair_xy,
    pair_zw,
    three,  // repeated in x, y and z, and in w if the result goes there
    four,   // four instructions, in x, y, z and w
};

// The two compound types are those of the first source and of the others.
enum class AluType : uint8_t { none, f32, i32, f64, bits, f32_i32, f32_bits };

enum class AluKind : uint8_t {
    plain,
    commutes,   // in its first two sources
    predicate,  // PRED_SET*
    kill,
    mova,
    chains_1,  // takes in the result of the next higher slot
    chains_2,  // takes in the result of the slot two higher
    reduces,   // four slots give one result, which is forwarded as PV.x only
    graphics,
    obscure,  // needs state that a kernel's driver does not set, or is described too thinly to rely on
};

struct AluInfo {
    std::string_view name;
    AluForm form;
    uint8_t sources;
    PerGeneration<uint8_t> code;
    PerGeneration<Slots> slots;
    AluType source_type;
    AluType result_type;
    AluKind kind;

    constexpr bool is_64_bit() const { return source_type == AluType::f64 || result_type == AluType::f64; }
    // Whether NEG and ABS mean anything. On MOV they treat the bits as a float.
    constexpr bool takes_source_modifiers() const {
        return source_type != AluType::i32 && source_type != AluType::f32_i32;
    }
    // Whether OMOD and CLAMP mean anything.
    constexpr bool takes_output_modifiers() const {
        const bool is_float = result_type == AluType::bits ? takes_source_modifiers()
                                                           : result_type == AluType::f32 || result_type == AluType::f64;
        return is_float && kind != AluKind::predicate;
    }
};

struct LdsInfo {
    std::string_view name;
    PerGeneration<uint8_t> code;
    uint8_t sources;
    uint8_t results;  // 1 goes to queue A, 2 go to A and B
    uint8_t stride;   // dwords between the two addresses for each unit of IDX_OFFSET; 0 where that field is unused
};

enum class CfForm : uint8_t {
    plain,
    branch,  // ADDR is a CF index
    fetch,   // starts a fetch clause
    alu,     // starts an ALU clause
    alu_extension,
    swizzle,  // exports a pixel, a position or a parameter
    buffer,   // writes scratch, a ring or a stream
    rat,
    wave_sync,
};

// Whether kernels may rely on an opcode. The others serve graphics, need driver state, or are barely documented.
enum class Use : uint8_t { kernels, other };

struct CfInfo {
    std::string_view name;
    CfForm form;
    PerGeneration<uint8_t> code;  // CF_ALU instructions have a range of their own
    Use use;

    constexpr bool has_alu_encoding() const { return form == CfForm::alu || form == CfForm::alu_extension; }
    constexpr bool is_export() const {
        return form == CfForm::swizzle || form == CfForm::buffer || form == CfForm::rat;
    }
};

struct RatInfo {
    std::string_view name;
    PerGeneration<uint8_t> code;
    Use use;

    // Whether it writes the old value to the return buffer.
    constexpr bool returns() const { return name.ends_with("_RTN"); }
};

enum class FetchForm : uint8_t { vertex, texture, memory, data_share };

struct FetchInfo {
    std::string_view name;
    FetchForm form;
    PerGeneration<uint8_t> code;
    uint8_t memory_op;  // tells apart the opcodes that share code 2
};

namespace tables {

constexpr uint8_t no = no_code;

// clang-format off
inline constexpr AluInfo alu[] = {
#define ROW(name, form, sources, c0, c1, c2, c3, s0, s1, s2, s3, source_type, result_type, kind)            \
    {#name, AluForm::form, sources, {{c0, c1, c2, c3}}, {{Slots::s0, Slots::s1, Slots::s2, Slots::s3}},     \
     AluType::source_type, AluType::result_type, AluKind::kind},
#include "isa/alu_ops.def"
#undef ROW
};
inline constexpr LdsInfo lds[] = {
#define ROW(name, code, sources, results, stride) {#name, {{no, no, code, code}}, sources, results, stride},
#include "isa/lds_ops.def"
#undef ROW
};
inline constexpr CfInfo cf[] = {
#define ROW(name, form, c0, c1, c2, c3, use) {#name, CfForm::form, {{c0, c1, c2, c3}}, Use::use},
#include "isa/cf_ops.def"
#undef ROW
};
inline constexpr RatInfo rat[] = {
#define ROW(name, c2, c3, use) {#name, {{no, no, c2, c3}}, Use::use},
#include "isa/rat_ops.def"
#undef ROW
};
inline constexpr FetchInfo fetch[] = {
#define ROW(name, form, c0, c1, c2, c3, memory_op) {#name, FetchForm::form, {{c0, c1, c2, c3}}, memory_op},
#include "isa/fetch_ops.def"
#undef ROW
};
// clang-format on

}  // namespace tables

constexpr const AluInfo& info(AluOp op) { return tables::alu[static_cast<unsigned>(op)]; }
constexpr const LdsInfo& info(LdsOp op) { return tables::lds[static_cast<unsigned>(op)]; }
constexpr const CfInfo& info(CfOp op) { return tables::cf[static_cast<unsigned>(op)]; }
constexpr const RatInfo& info(RatOp op) { return tables::rat[static_cast<unsigned>(op)]; }
constexpr const FetchInfo& info(FetchOp op) { return tables::fetch[static_cast<unsigned>(op)]; }

template <class Op>
constexpr bool supports(const Chip& chip, Op op) {
    return info(op).code[chip.generation] != no_code;
}

constexpr bool supports(const Chip& chip, AluOp op) {
    if (info(op).is_64_bit() && !chip.has(Feature::fp64)) return false;
    if (op == AluOp::FMA && !chip.has(Feature::fma)) return false;
    return info(op).code[chip.generation] != no_code;
}

constexpr Slots slots(const Chip& chip, AluOp op) { return info(op).slots[chip.generation]; }

// The tables backwards: the opcode that a code means, if any.
std::optional<AluOp> alu_op_of(Generation generation, AluForm form, unsigned code);
std::optional<LdsOp> lds_op_of(Generation generation, unsigned code);
std::optional<CfOp> cf_op_of(Generation generation, bool alu_encoding, unsigned code);
std::optional<RatOp> rat_op_of(Generation generation, unsigned code);
std::optional<FetchOp> fetch_op_of(Generation generation, unsigned code, unsigned memory_op);

}  // namespace terac::isa
