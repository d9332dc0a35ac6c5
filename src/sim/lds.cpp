// The operations on a work-group's local data share. The lanes take their turns in order.
#include "sim/atomic.h"
#include "sim/wavefront.h"

namespace terac::sim {
namespace {

using isa::LdsOp;
using enum LdsOp;

// clang-format off
std::optional<Atomic> atomic_of(LdsOp op) {
    switch (op) {
    case LDS_ADD:           case LDS_ADD_RET:          return Atomic::add;
    case LDS_SUB:           case LDS_SUB_RET:          return Atomic::subtract;
    case LDS_RSUB:          case LDS_RSUB_RET:         return Atomic::subtract_from;
    case LDS_INC:           case LDS_INC_RET:          return Atomic::increment;
    case LDS_DEC:           case LDS_DEC_RET:          return Atomic::decrement;
    case LDS_MIN_INT:       case LDS_MIN_INT_RET:      return Atomic::min_signed;
    case LDS_MAX_INT:       case LDS_MAX_INT_RET:      return Atomic::max_signed;
    case LDS_MIN_UINT:      case LDS_MIN_UINT_RET:     return Atomic::min_unsigned;
    case LDS_MAX_UINT:      case LDS_MAX_UINT_RET:     return Atomic::max_unsigned;
    case LDS_AND:           case LDS_AND_RET:          return Atomic::bit_and;
    case LDS_OR:            case LDS_OR_RET:           return Atomic::bit_or;
    case LDS_XOR:           case LDS_XOR_RET:          return Atomic::bit_xor;
    case LDS_MSKOR:         case LDS_MSKOR_RET:        return Atomic::mask_or;
    case LDS_CMP_STORE:     case LDS_CMP_XCHG_RET:     return Atomic::compare_exchange;
    case LDS_CMP_STORE_SPF: case LDS_CMP_XCHG_SPF_RET: return Atomic::compare_exchange_float;
    default:                                           return {};
    }
}
// clang-format on

class LaneAccess {
public:
    LaneAccess(Wavefront& wave, unsigned lane) : wave_(wave), lane_(lane) {}

    // The results for queues A and B.
    std::array<Word, 2> run(const isa::AluInst& inst, const Sources& sources) const {
        const uint64_t a = wave_.address_in(*sources[0], lane_);
        const uint64_t second = a + 4U * info(inst.lds_op).stride * inst.lds_offset;
        const Word b = (*sources[1])[lane_], c = (*sources[2])[lane_];
        switch (inst.lds_op) {
        case LDS_READ_RET: return {read(a)};
        case LDS_READ_REL_RET: return {read(a), read(second)};
        case LDS_READ2_RET: return {read(a), read(wave_.address_in(*sources[1], lane_))};
        case LDS_UBYTE_READ_RET: return {read(a, 1)};
        case LDS_USHORT_READ_RET: return {read(a, 2)};
        case LDS_BYTE_READ_RET: return {sign_extended(read(a, 1), 1)};
        case LDS_SHORT_READ_RET: return {sign_extended(read(a, 2), 2)};
        case LDS_WRITE:
        case LDS_XCHG_RET: return {exchange(a, b)};
        case LDS_BYTE_WRITE: return {exchange(a, b, 1)};
        case LDS_SHORT_WRITE: return {exchange(a, b, 2)};
        case LDS_WRITE_REL:
        case LDS_WRITE2:
        case LDS_XCHG_REL_RET:
        case LDS_XCHG2_RET: return {exchange(a, b), exchange(second, c)};
        case LDS_READWRITE_RET: return {read(a), exchange(wave_.address_in(*sources[1], lane_), c)};
        default: break;
        }
        // With three sources, the mask or the compared value comes before the data.
        const Word value = inst.source_count() == 3 ? c : b;
        return {exchange(a, apply_atomic(*atomic_of(inst.lds_op), read(a), value, b))};
    }

private:
    Word read(uint64_t address, unsigned size = 4) const {
        const Memory& lds = wave_.device.lds;
        if (address + size > lds.size()) {
            wave_.fault(concat("LDS address ", address, " is out of bounds: the work-group has ", lds.size(), " bytes"),
                        lane_bit(lane_));
        }
        if (address % size != 0) {
            wave_.fault(concat("LDS address ", address, " is misaligned for ", size, " bytes"), lane_bit(lane_));
        }
        return load(lds, static_cast<uint32_t>(address), size);
    }

    Word exchange(uint64_t address, Word word, unsigned size = 4) const {
        const Word old = read(address, size);
        store(wave_.device.lds, static_cast<uint32_t>(address), size, word);
        return old;
    }

    Wavefront& wave_;
    unsigned lane_;
};

}  // namespace

void run_lds_operation(Wavefront& wave, const isa::AluInst& inst, const Sources& sources, LaneMask lanes) {
    auto& queues = wave.clause.queues;
    const unsigned results = info(inst.lds_op).results;
    for (unsigned i = 0; i < results; ++i) queues[i].emplace_back();
    for (const unsigned lane : LanesOf{lanes}) {
        const std::array<Word, 2> words = LaneAccess(wave, lane).run(inst, sources);
        for (unsigned i = 0; i < results; ++i) queues[i].back().set(lane, words[i]);
    }
}

}  // namespace terac::sim
