// Each channel has three ports, so it can serve three different GPRs. Numbering those 1 to 3 makes the whole table of
// twelve ports one word, with a bit for each port and number, and makes trying a bank swizzle a single AND.
#include "isa/bank_swizzle.h"

#include <algorithm>
#include <span>
#include <utility>

namespace terac::isa {
namespace {

using Kind = PortRead::Kind;
constexpr unsigned cycle_count = 3;

// The ports that one bank swizzle of one slot takes, and the claims on them that it cannot stand.
struct Choice {
    uint64_t claims;
    uint64_t conflicts;
    uint8_t swizzle;
};

struct Choices {
    Choice list[6];
    unsigned count = 0;
    unsigned slot;
};

// The different GPRs that a group reads in each channel.
class Numbering {
public:
    // The read's bit in cycle 0, or nothing if its channel is full.
    uint64_t bit_of(const PortRead& read) {
        uint32_t* identities = identities_[read.channel];
        unsigned& count = counts_[read.channel];
        unsigned number = 0;
        while (number < count && identities[number] != read.identity) ++number;
        if (number == cycle_count) return 0;
        if (number == count) identities[count++] = read.identity;
        return uint64_t{1} << (read.channel * 4 + number);
    }

private:
    uint32_t identities_[channel_count][cycle_count];
    unsigned counts_[channel_count] = {};
};

// Slot t reads its constants in the first cycles, and nothing else then.
bool leaves_room_for_constants(const SlotReads& reads, std::span<const uint8_t, 3> cycles) {
    unsigned constants = 0, earliest = cycle_count - 1;
    for (unsigned i = 0; i < 3; ++i) {
        const Kind kind = reads.sources[i].kind;
        constants += kind == Kind::constant;
        if ((kind == Kind::gpr || kind == Kind::forwarded) && cycles[i] < earliest) earliest = cycles[i];
    }
    return constants <= earliest;
}

// Lists the bank swizzles that suit the slot on its own, without those that claim just what an earlier one does.
bool list_choices(const SlotReads& reads, bool is_trans, Numbering& numbering, Choices& choices) {
    uint64_t bits[3] = {}, rivals[3] = {};
    for (unsigned i = 0; i < 3; ++i) {
        const PortRead& read = reads.sources[i];
        if (read.kind != Kind::gpr) continue;
        const uint64_t bit = numbering.bit_of(read);
        if (bit == 0) return false;
        if (i == 1 && !is_trans && bit == bits[0]) continue;  // it shares the first source's read
        bits[i] = bit;
        rivals[i] = (uint64_t{7} << read.channel * 4) ^ bit;
    }
    const auto table =
        is_trans ? std::span<const uint8_t[3]>(trans_cycles) : std::span<const uint8_t[3]>(vector_cycles);
    for (unsigned swizzle = 0; swizzle < table.size(); ++swizzle) {
        if (!(reads.allowed >> swizzle & 1)) continue;
        if (is_trans && !leaves_room_for_constants(reads, table[swizzle])) continue;
        Choice choice = {0, 0, static_cast<uint8_t>(swizzle)};
        for (unsigned i = 0; i < 3; ++i) {
            choice.claims |= bits[i] << 16 * table[swizzle][i];
            choice.conflicts |= rivals[i] << 16 * table[swizzle][i];
        }
        bool useful = !(choice.claims & choice.conflicts);
        for (unsigned i = 0; i < choices.count; ++i) useful &= choices.list[i].claims != choice.claims;
        if (useful) choices.list[choices.count++] = choice;
        if (choice.claims == 0) break;
    }
    return choices.count != 0;
}

bool choose(std::span<const Choices> slots, uint64_t claimed, BankSwizzles& swizzles) {
    if (slots.empty()) return true;
    for (const Choice& choice : std::span(slots[0].list, slots[0].count)) {
        if (claimed & choice.conflicts) continue;
        swizzles[slots[0].slot] = choice.swizzle;
        if (choose(slots.subspan(1), claimed | choice.claims, swizzles)) return true;
    }
    return false;
}

}  // namespace

SlotReads port_reads(const AluInst& inst) {
    SlotReads reads;
    for (unsigned i = 0; i < inst.source_count(); ++i) {
        const AluSource& source = inst.sources[i];
        const unsigned index = source.relative ? 1 + static_cast<unsigned>(inst.index_mode) : 0;
        if (source.is_gpr()) {
            reads.sources[i] = PortRead::gpr(source.sel + index * gpr_addresses, source.channel);
        } else if (!source.is_queue()) {
            reads.sources[i] = source.is_forwarded() ? PortRead::forwarded() : PortRead::constant();
        }
    }
    return reads;
}

std::optional<uint8_t> Ports::claim(const SlotReads& reads, bool is_trans) {
    const auto table =
        is_trans ? std::span<const uint8_t[3]>(trans_cycles) : std::span<const uint8_t[3]>(vector_cycles);
    const auto& [a, b, c] = reads.sources;
    const bool shares_read = !is_trans && a.kind == Kind::gpr && a.channel == b.channel && a.identity == b.identity;
    const bool needs_port[] = {a.kind == Kind::gpr, b.kind == Kind::gpr && !shares_read, c.kind == Kind::gpr};
    for (unsigned swizzle = 0; swizzle < table.size(); ++swizzle) {
        if (!(reads.allowed >> swizzle & 1) || (is_trans && !leaves_room_for_constants(reads, table[swizzle])))
            continue;
        auto holders = holders_;
        bool fits = true;
        for (unsigned i = 0; i < 3 && fits; ++i) {
            if (!needs_port[i]) continue;
            const uint32_t wanted = reads.sources[i].identity + 1;
            const uint32_t before = std::exchange(holders[reads.sources[i].channel][table[swizzle][i]], wanted);
            fits = before == unclaimed || before == wanted;
        }
        if (!fits) continue;
        holders_ = holders;
        return static_cast<uint8_t>(swizzle);
    }
    return {};
}

bool Ports::might_admit(const SlotReads& reads) const {
    return std::ranges::all_of(reads.sources, [&](const PortRead& read) {
        if (read.kind != Kind::gpr) return true;
        const auto [a, b, c] = holders_[read.channel];
        const uint32_t wanted = read.identity + 1;
        return a == wanted || b == wanted || c == wanted || a == unclaimed || b == unclaimed || c == unclaimed ||
               a == b || a == c || b == c;
    });
}

std::optional<BankSwizzles> find_bank_swizzles(const GroupReads& reads) {
    Numbering numbering;
    Choices slots[slot_count];
    for (unsigned i = 0; i < slot_count; ++i) {
        slots[i].slot = (i + slot_count - 1) % slot_count;  // t first, as it has the fewest choices
        if (!list_choices(reads[slots[i].slot], i == 0, numbering, slots[i])) return {};
    }
    BankSwizzles swizzles;
    if (!choose(slots, 0, swizzles)) return {};
    return swizzles;
}

}  // namespace terac::isa
