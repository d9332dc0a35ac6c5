// One walk gives each value its depth: the groups that must have run before it can be read. What an index or an
// address hides is taken as independent, so that the figures stay lower bounds.
#include "mc/blocks.h"

#include <deque>

#include "support/bits.h"

namespace terac::mc {
namespace {

using namespace isa;
using Depth = uint32_t;
using SlotDepths = std::array<Depth, slot_count>;

constexpr unsigned number(Slot slot) { return static_cast<unsigned>(slot); }

// The other slots that must share a group with this one, as a bit for each.
unsigned companions(const Chip& chip, const AluInst& inst) {
    const unsigned own = 1U << number(inst.slot);
    if (info(inst.op).kind == AluKind::chains_1) return own << 1;
    if (info(inst.op).kind == AluKind::chains_2) return own << 2;
    switch (slots(chip, inst.op)) {
    case Slots::pair:
    case Slots::pair_xy:
    case Slots::pair_zw: return own & 0b0011 ? 0b0011 : 0b1100;
    case Slots::three: return 0b0111;
    case Slots::four: return 0b1111;
    default: return 0;
    }
}

bool stands_for_trans(const Chip& chip, const AluInst& inst) {
    if (!chip.is_cayman()) return slots(chip, inst.op) == Slots::trans;
    const bool is_repeated = slots(chip, inst.op) == Slots::three ||
                             (slots(chip, inst.op) == Slots::four && info(inst.op).source_type == AluType::i32);
    return is_repeated && inst.slot == Slot::x;
}

class BlockMeter {
public:
    BlockMeter(const Program& program, const Chip& chip) : program_(program), chip_(chip) {}

    Block measure(uint32_t first_cf, uint32_t last_cf) {
        block_ = {first_cf, last_cf};
        for (const CfInst& inst : std::span(program_.cf).subspan(first_cf, last_cf - first_cf + 1)) {
            if (info(inst.op).form == CfForm::fetch) {
                for (const Fetch& fetch : program_.fetches_of(inst)) add(fetch);
            } else if (info(inst.op).form == CfForm::alu) {
                for (const AluGroup& group : program_.groups_of(inst)) add(program_.insts_of(group));
            }
        }
        block_.slots = std::max(divide_up(instructions_, chip_.slots()), divide_up(vector_only_, channel_count));
        return block_;
    }

private:
    Depth& gpr(unsigned number, unsigned channel) { return gprs_[number % gpr_addresses][channel]; }

    void add(const Fetch& fetch) {
        const bool is_texture = info(fetch.op).form == FetchForm::texture;
        const bool is_direct = info(fetch.op).form == FetchForm::memory && !fetch.indexed;
        Depth depth = 0;
        for (const Select select : std::span(fetch.source).first(is_texture ? channel_count : !is_direct)) {
            if (select <= Select::w) depth = std::max(depth, gpr(fetch.source_gpr, static_cast<unsigned>(select)));
        }
        for (unsigned channel = 0; channel < channel_count; ++channel) {
            if (fetch.destination[channel] != Select::masked) gpr(fetch.gpr, channel) = depth;
        }
    }

    void add(std::span<const AluInst> group) {
        SlotDepths depths = {};
        bool pops = false;
        for (const AluInst& inst : group) {
            depths[number(inst.slot)] = ready(inst) + 1;
            pops |= std::ranges::any_of(inst.used_sources(), &AluSource::pops);
        }
        for (auto inst = group.rbegin(); inst != group.rend(); ++inst) {
            Depth& depth = depths[number(inst->slot)];
            for (unsigned slot = 0; slot < slot_count; ++slot) {
                if (companions(chip_, *inst) >> slot & 1) depth = std::max(depth, depths[slot]);
            }
        }
        for (std::deque<Depth>& queue : queues_) {
            if (pops && !queue.empty()) queue.pop_front();
        }
        for (const AluInst& inst : group) commit(inst, depths[number(inst.slot)]);
        forwarded_ = depths;
        ++block_.groups;
    }

    Depth ready(const AluInst& inst) {
        Depth depth = inst.predicate == PredicateSelect::always ? 0 : predicate_;
        if (inst.relative) depth = std::max(depth, address_);
        for (const AluSource& source : inst.used_sources()) depth = std::max(depth, ready(source));
        return depth;
    }

    Depth ready(const AluSource& source) {
        if (source.relative) return address_;
        if (source.is_gpr()) return gpr(source.sel, source.channel);
        if (source.is_forwarded()) return forwarded_[source.sel == sel::ps ? number(Slot::t) : source.channel];
        if (!source.is_queue()) return 0;
        const std::deque<Depth>& queue = queues_[source.sel == sel::queue_b || source.sel == sel::queue_b_pop];
        return queue.empty() ? 0 : queue.front();
    }

    void commit(const AluInst& inst, Depth depth) {
        if (inst.op == AluOp::NOP) return;
        if (inst.write && !inst.relative) {
            Depth& written = gpr(inst.gpr, inst.channel);
            written = inst.predicate == PredicateSelect::always ? depth : std::max(written, depth);
        }
        if (inst.update_predicate) predicate_ = depth;
        if (info(inst.op).kind == AluKind::mova) address_ = depth;
        for (unsigned queue = 0; inst.is_lds() && queue < info(inst.lds_op).results; ++queue) {
            queues_[queue].push_back(depth);
        }
        block_.critical_path = std::max(block_.critical_path, depth);
        block_.trans += stands_for_trans(chip_, inst);
        block_.lds += inst.is_lds();
        ++instructions_;
        vector_only_ += slots(chip_, inst.op) != Slots::any && slots(chip_, inst.op) != Slots::trans;
    }

    const Program& program_;
    const Chip& chip_;
    Block block_;
    unsigned instructions_ = 0, vector_only_ = 0;
    Depth gprs_[gpr_addresses][channel_count] = {};
    SlotDepths forwarded_ = {};
    std::deque<Depth> queues_[2];
    Depth predicate_ = 0, address_ = 0;
};

// Whether other lanes may run the next instruction, or none.
bool ends_block(const Program& program, const CfInst& inst) {
    if (info(inst.op).form != CfForm::alu) {
        return info(inst.op).form == CfForm::branch || inst.op == CfOp::RETURN || inst.op == CfOp::END ||
               inst.end_of_program;
    }
    return inst.op != CfOp::ALU || std::ranges::any_of(program.groups_of(inst), [&](const AluGroup& group) {
               return std::ranges::any_of(program.insts_of(group), &AluInst::update_exec_mask);
           });
}

}  // namespace

std::vector<Block> blocks_of(const Program& program, const Chip& chip) {
    const auto size = static_cast<uint32_t>(program.cf.size());
    std::vector<bool> starts(size + 1);
    starts[size] = true;
    for (uint32_t index = 0; const CfInst& inst : program.cf) {
        if (info(inst.op).form == CfForm::branch && inst.target < size) starts[inst.target] = true;
        ++index;
        if (ends_block(program, inst)) starts[index] = true;
    }
    std::vector<Block> blocks;
    for (uint32_t first = 0, next = 1; next <= size; ++next) {
        if (!starts[next]) continue;
        const Block block = BlockMeter(program, chip).measure(first, next - 1);
        if (block.groups != 0) blocks.push_back(block);
        first = next;
    }
    return blocks;
}

}  // namespace terac::mc
