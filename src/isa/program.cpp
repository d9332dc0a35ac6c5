#include "isa/program.h"

#include <bit>

namespace terac::isa {

Fetch scratch_load(uint32_t element, bool indexed) {
    return {
        .op = FetchOp::READ_SCRATCH,
        .format = DataFormat::i32x4,
        .number_format = NumberFormat::integer,
        .uncached = true,
        .indexed = indexed,
        .element_size = 3,
        .array_base = static_cast<uint16_t>(element),
    };
}

Fetch plain_load(uint8_t buffer, unsigned bytes) {
    using enum DataFormat;
    constexpr DataFormat by_dwords[] = {i32, i32x2, i32x3, i32x4};
    return {
        .buffer = buffer,
        .format = bytes == 1   ? i8
                  : bytes == 2 ? i16
                               : by_dwords[bytes / 4 - 1],
        .number_format = NumberFormat::integer,
        .type = FetchType::no_index_offset,
        .mega_fetch = true,
        // The manual reads as if this were bytes less one, and llc writes the bytes. Too much is harmless.
        .mega_fetch_count = static_cast<uint8_t>(bytes),
    };
}

unsigned Program::literal_slots(const AluGroup& group) const {
    unsigned words = 0;  // a bit for each
    for (const AluInst& inst : insts_of(group)) {
        // The hardware looks at the fields of unused sources too.
        const auto word = [&](unsigned i) {
            return unsigned{inst.sources[i].sel == sel::literal} << inst.sources[i].channel;
        };
        words |= word(0) | word(1) | word(2);
    }
    return (static_cast<unsigned>(std::bit_width(words)) + 1) / 2;
}

unsigned Program::clause_slots(const CfInst& clause) const {
    unsigned slots = 0;
    for (const AluGroup& group : groups_of(clause)) slots += group.insts.count + literal_slots(group);
    return slots;
}

}  // namespace terac::isa
