// Finds the bank swizzles with which a group's operands fit the GPR read ports.
//
// Operands are read in three cycles. In each, every channel has one port, which reads one GPR for all the slots. An
// instruction's bank swizzle says in which cycle each of its sources is read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "isa/program.h"

namespace terac::isa {

// The cycle of each source, by bank swizzle.
constexpr uint8_t vector_cycles[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr uint8_t trans_cycles[4][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

// A source, as the ports see it.
struct PortRead {
    enum class Kind : uint8_t {
        none,       // unused, or an LDS queue
        gpr,        // clause temporaries too
        forwarded,  // PV or PS
        constant,   // kcache, literal or inline
    };

    Kind kind = Kind::none;
    uint8_t channel = 0;
    // Equal for reads of one GPR. It need be no real number, and an indexed read must differ from any plain one.
    uint32_t identity = 0;

    static constexpr PortRead gpr(uint32_t identity, unsigned channel) {
        return {Kind::gpr, static_cast<uint8_t>(channel), identity};
    }
    static constexpr PortRead forwarded() { return {Kind::forwarded}; }
    static constexpr PortRead constant() { return {Kind::constant}; }
};

struct SlotReads {
    std::array<PortRead, 3> sources = {};
    uint8_t allowed = 0x3F;  // a bit for each bank swizzle that may be chosen
};

// By slot. An empty slot reads nothing.
using GroupReads = std::array<SlotReads, slot_count>;
using BankSwizzles = std::array<uint8_t, slot_count>;

SlotReads port_reads(const AluInst& inst);

// The ports that some slots have claimed. Adding a slot to it is much cheaper than a search, and mostly succeeds.
class Ports {
public:
    // The first bank swizzle with which the slot fits beside the others as they are, if any; its ports are then
    // claimed.
    std::optional<uint8_t> claim(const SlotReads& reads, bool is_trans);
    // Whether the slot could fit if the others had other bank swizzles: no channel would have a fourth GPR to read.
    bool might_admit(const SlotReads& reads) const;

private:
    static constexpr uint32_t unclaimed = 0;

    std::array<std::array<uint32_t, 3>, channel_count> holders_ = {};  // identity + 1, by channel and cycle
};

// Nothing, if no choice fits. The search is exhaustive, and gives all zeros where they fit.
std::optional<BankSwizzles> find_bank_swizzles(const GroupReads& reads);

}  // namespace terac::isa
