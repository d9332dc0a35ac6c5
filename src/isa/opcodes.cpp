// Inverts the opcode tables while terac itself is compiled. Two rows with one encoding fail the build.
#include "isa/opcodes.h"

namespace terac::isa {
namespace {

// Codes are unique only within a space: OP2 or OP3, CF or CF_ALU, or one MEM_OP.
template <class Op, unsigned spaces, unsigned codes>
class Inverse {
public:
    template <class Info, size_t count, class SpaceOf>
    consteval Inverse(const Info (&table)[count], SpaceOf space_of) {
        for (unsigned generation = 0; generation < generation_count; ++generation) {
            for (unsigned row = 0; row < count; ++row) {
                const uint8_t code = table[row].code.values[generation];
                if (code == no_code) continue;
                uint8_t& entry = rows_[generation][space_of(table[row])][code];
                if (entry != 0) two_rows_share_an_encoding();
                entry = static_cast<uint8_t>(row + 1);
            }
        }
    }

    std::optional<Op> find(Generation generation, unsigned space, unsigned code) const {
        if (space >= spaces || code >= codes) return {};
        const unsigned entry = rows_[static_cast<unsigned>(generation)][space][code];
        if (entry == 0) return {};
        return static_cast<Op>(entry - 1);
    }

private:
    static void two_rows_share_an_encoding() {}  // not constexpr, so a call to it does not compile

    uint8_t rows_[generation_count][spaces][codes] = {};
};

constexpr auto one_space = [](const auto&) { return 0U; };
constexpr unsigned memory_code = info(FetchOp::READ_SCRATCH).code[Generation::evergreen];

constexpr Inverse<AluOp, 2, 256> alu_ops(tables::alu, [](const AluInfo& op) { return op.form == AluForm::op3; });
constexpr Inverse<LdsOp, 1, 64> lds_ops(tables::lds, one_space);
constexpr Inverse<CfOp, 2, 128> cf_ops(tables::cf, [](const CfInfo& op) { return op.has_alu_encoding(); });
constexpr Inverse<RatOp, 1, 64> rat_ops(tables::rat, one_space);
constexpr Inverse<FetchOp, 8, 32> fetch_ops(tables::fetch, [](const FetchInfo& op) {
    return op.memory_op == no_code ? 0 : op.memory_op;
});

}  // namespace

std::optional<AluOp> alu_op_of(Generation generation, AluForm form, unsigned code) {
    return alu_ops.find(generation, form == AluForm::op3, code);
}

std::optional<LdsOp> lds_op_of(Generation generation, unsigned code) { return lds_ops.find(generation, 0, code); }

std::optional<CfOp> cf_op_of(Generation generation, bool alu_encoding, unsigned code) {
    return cf_ops.find(generation, alu_encoding, code);
}

std::optional<RatOp> rat_op_of(Generation generation, unsigned code) { return rat_ops.find(generation, 0, code); }

std::optional<FetchOp> fetch_op_of(Generation generation, unsigned code, unsigned memory_op) {
    return fetch_ops.find(generation, code == memory_code ? memory_op : 0, code);
}

}  // namespace terac::isa
