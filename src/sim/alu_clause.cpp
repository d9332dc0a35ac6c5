// Runs ALU groups: finds each slot's sources, has them computed, and then, since a group reads before it writes, sends
// the results to the GPRs, to AR and to the predicate.
#include <ranges>

#include "sim/numbers.h"
#include "sim/wavefront.h"

namespace terac::sim {
namespace {

using isa::AluInst;
using isa::AluKind;
using isa::AluOp;
using isa::AluSource;
namespace sel = isa::sel;

constexpr unsigned slot_of(const AluInst& inst) { return static_cast<unsigned>(inst.slot); }

constexpr bool is_interpolation(AluOp op) {
    return (op >= AluOp::INTERP_XY && op <= AluOp::INTERP_Z) ||
           (op >= AluOp::INTERP_LOAD_P0 && op <= AluOp::INTERP_LOAD_P20);
}

Word constant_in(const Memory& buffer, uint32_t row, unsigned channel) {
    const uint32_t offset = (row * isa::channel_count + channel) * 4;
    return offset + 4 <= buffer.size() ? load(buffer, offset, 4) : poison_word;
}

Word kcache_constant(const Wavefront& wave, isa::KcacheConstant constant, unsigned channel) {
    const isa::KcacheSet& set = wave.clause.kcache[constant.set];
    if (set.mode == isa::KcacheMode::loop_indexed) wave.unsupported("kcache line that a loop indexes");
    if (wave.interface().uses_constant_file) wave.fault("a shader that has the constant file has no kcache");
    if (constant.index >= static_cast<unsigned>(set.mode) * isa::kcache_line_size) return poison_word;
    return constant_in(constant_buffer(wave, set.buffer), set.line * isa::kcache_line_size + constant.index, channel);
}

Word file_constant(const Wavefront& wave, uint32_t row, unsigned channel) {
    if (!wave.interface().uses_constant_file) wave.fault("a shader that has blocks has no constant file");
    return row < shader::constant_file_rows ? constant_in(constant_buffer(wave, 0), row, channel) : poison_word;
}

class Group {
public:
    Group(Wavefront& wave, const isa::AluGroup& group)
        : wave_(wave),
          state_(wave.clause),
          literals_(group.literals),
          insts_(wave.device.program.insts_of(group)),
          lenient_(wave.device.executable.lenient),
          results_(state_.results[state_.current ^= 1]) {}

    // Whether the group holds a barrier.
    bool run() {
        for (Lanes& result : results_) result.poison(all_lanes);
        for (const AluInst& inst : insts_) gather(inst);
        // Downward, because a chained opcode takes in the result of a higher slot.
        for (const AluInst& inst : insts_ | std::views::reverse) execute(inst);
        state_.last_writes.clear();
        for (const AluInst& inst : insts_) write_back(inst);
        for (const AluInst& inst : insts_) update_state(inst);
        if (pops_) pop_queues();
        return has_barrier_;
    }

private:
    LaneMask selected_lanes(const AluInst& inst) const {
        switch (inst.predicate) {
        case isa::PredicateSelect::always: return wave_.active;
        case isa::PredicateSelect::if_zero: return wave_.active & (~state_.predicate | state_.poisoned_predicate);
        case isa::PredicateSelect::if_one: return wave_.active & (state_.predicate | state_.poisoned_predicate);
        default: wave_.unsupported("PRED_SEL 1");
        }
    }

    // The selected lanes in which it is undefined whether the instruction runs.
    LaneMask doubtful_lanes(const AluInst& inst) const {
        return inst.predicate == isa::PredicateSelect::always ? 0 : wave_.active & state_.poisoned_predicate;
    }

    void gather(const AluInst& inst) {
        static constexpr Lanes zeros = Lanes::numbered(0);
        const unsigned slot = slot_of(inst);
        // Mesa gives MOVA_GPR_INT the mode of the loop index, and it loads AR.x all the same.
        if (inst.index_mode > (is_early_ ? isa::IndexMode::ar_w : isa::IndexMode::ar_x) &&
            inst.op != AluOp::MOVA_GPR_INT) {
            wave_.unsupported("index mode but AR");
        }
        lanes_[slot] = selected_lanes(inst);
        sources_[slot].fill(&zeros);
        for (unsigned i = 0; i < inst.source_count(); ++i) {
            const AluSource& source = inst.sources[i];
            if (source.sel >= sel::parameter && is_interpolation(inst.op)) continue;
            Lanes& room = state_.operands[slot][i];
            const Lanes& plain = is_early_ && source.sel >= sel::constant_file ? read_file(inst, source, room)
                                                                               : read(source, lanes_[slot], room);
            sources_[slot][i] = source.negate || source.absolute ? &modify(source, plain, room) : &plain;
        }
    }

    const Lanes& read(const AluSource& source, LaneMask lanes, Lanes& room) {
        if (source.is_gpr()) {
            check_forwarding(source, lanes);
            if (source.relative) return read_relative(source, lanes, room);
            if (const Lanes* gpr = wave_.gpr(source.sel, source.channel)) return *gpr;
            wave_.hazard(concat('R', source.sel, " is not among the kernel's ", wave_.device.resources.gprs, " GPRs"));
            room.poison(all_lanes);
            return room;
        }
        if (source.relative) wave_.unsupported("relative source but a GPR");
        if (source.is_forwarded()) {
            return state_.results[state_.current ^ 1][source.sel == sel::ps ? unsigned(isa::Slot::t) : source.channel];
        }
        if (source.is_queue()) {
            const std::vector<Lanes>& queue =
                state_.queues[source.sel == sel::queue_b || source.sel == sel::queue_b_pop];
            if (queue.empty()) wave_.fault("the LDS queue is empty");
            pops_ |= source.pops();
            return room = queue.front();
        }
        room.fill(constant(source));
        return room;
    }

    const Lanes& read_file(const AluInst& inst, const AluSource& source, Lanes& room) const {
        const uint32_t row = source.sel - sel::constant_file;
        room.fill(file_constant(wave_, row, source.channel));
        if (!source.relative) return room;
        const Lanes& indices = state_.address[static_cast<unsigned>(inst.index_mode) % isa::channel_count];
        room.poison(all_lanes);
        for (const unsigned lane : LanesOf{lanes_[slot_of(inst)] & ~indices.poisoned()}) {
            room.set(lane, file_constant(wave_, row + indices.bits[lane], source.channel));
        }
        return room;
    }

    Word constant(const AluSource& source) const {
        if (source.sel == sel::literal) return {literals_[source.channel]};
        if (const auto cached = source.kcache(wave_.device.chip.generation)) {
            return kcache_constant(wave_, *cached, source.channel);
        }
        switch (source.sel) {
        case sel::zero:
        case sel::double_one_low:
        case sel::double_half_low:
        case sel::simd_id: return {0};
        case sel::int_one: return {1};
        case sel::int_minus_one: return {all_bits};
        case sel::float_one: return {float_one};
        case sel::float_half: return {0x3F000000};
        case sel::double_one_high: return {0x3FF00000};
        case sel::double_half_high: return {0x3FE00000};
        case sel::mask_low: return {static_cast<uint32_t>(wave_.active)};
        case sel::mask_high: return {static_cast<uint32_t>(wave_.active >> 32)};
        case sel::hardware_wave_id: return {wave_.hardware_id()};
        case sel::engine_id: return {wave_.engine_id()};
        case sel::wave_in_group: return {wave_.index};
        case sel::waves_in_group:
            return {(wave_.device.dispatch.grid.group_size() - 1) / wave_.device.chip.wavefront + 1};
        default: wave_.unsupported(concat("source select ", source.sel));
        }
    }

    const Lanes& modify(const AluSource& source, const Lanes& plain, Lanes& room) const {
        const uint32_t kept = source.absolute ? ~sign_bit : all_bits, flipped = source.negate ? sign_bit : 0;
        if (&plain != &room) room.assign(plain, wave_.launched);
        for (size_t lane = 0; lane < wave_.width.lanes(); ++lane) room.bits[lane] = (room.bits[lane] & kept) ^ flipped;
        return room;
    }

    uint32_t indexed_gpr(unsigned base, unsigned lane) const { return base + state_.address[0].bits[lane]; }

    // Clause temporaries cannot be indexed.
    Lanes* array_element(unsigned base, unsigned channel, unsigned lane) const {
        const uint32_t number = indexed_gpr(base, lane);
        return number < isa::first_clause_temporary ? wave_.gpr(number, channel) : nullptr;
    }

    const Lanes& read_relative(const AluSource& source, LaneMask lanes, Lanes& room) const {
        room.poison(all_lanes);
        for (const unsigned lane : LanesOf{lanes & ~state_.address[0].poisoned()}) {
            const Lanes* element = array_element(source.sel, source.channel, lane);
            if (element == nullptr && lenient_) element = &wave_.gprs[source.channel];
            if (element != nullptr) room.set(lane, (*element)[lane]);
        }
        return room;
    }

    void check_relative_errata(const AluInst& writer, const AluSource& source) const {
        const isa::Chip& chip = wave_.device.chip;
        if (writer.relative && chip.has(isa::Erratum::read_after_relative_write)) {
            wave_.hazard(concat("on ", chip.name, ", a GPR read just after a relative write is wrong"));
        }
        if (source.relative && writer.gpr == source.sel && writer.channel == source.channel &&
            chip.has(isa::Erratum::relative_forwarding)) {
            wave_.hazard(concat("on ", chip.name, ", this reads what the group before wrote, whatever the index"));
        }
    }

    // Forwarding compares register numbers without their index, so it misses a write if just one side is relative.
    void check_forwarding(const AluSource& source, LaneMask lanes) const {
        for (const auto& [writer, written] : state_.last_writes) {
            check_relative_errata(*writer, source);
            if (writer->relative == source.relative || writer->channel != source.channel) continue;
            const unsigned plain = source.relative ? writer->gpr : source.sel;
            const unsigned base = source.relative ? source.sel : writer->gpr;
            for (const unsigned lane : LanesOf{lanes & written & ~state_.address[0].poisoned()}) {
                if (indexed_gpr(base, lane) != plain) continue;
                wave_.hazard(concat("the group before wrote R", plain, '.', "xyzw"[source.channel],
                                    ", and forwarding does not see through an index"),
                             lane_bit(lane));
            }
        }
    }

    void execute(const AluInst& inst) {
        static constexpr Lanes lane_numbers = Lanes::numbered(1);
        const unsigned slot = slot_of(inst);
        const isa::AluInfo& op = info(inst.op);
        if (inst.op == AluOp::NOP) return;
        if (inst.op == AluOp::GROUP_BARRIER) return reach_barrier();
        if (inst.is_lds()) {
            if (doubtful_lanes(inst) != 0) wave_.fault("an LDS operation's predicate is poison", doubtful_lanes(inst));
            return run_lds_operation(wave_, inst, sources_[slot], lanes_[slot]);
        }
        if (!supports(wave_.device.chip, inst.op)) wave_.fault(concat(wave_.device.chip.name, " has no ", op.name));

        if (is_interpolation(inst.op)) {
            if (inst.op <= AluOp::INTERP_Z) slots_of(inst);
            return interpolate(wave_, inst, sources_, lanes_[slot], results_[slot]);
        }
        Sources& sources = sources_[slot];
        if (op.kind == AluKind::chains_1 || op.kind == AluKind::chains_2) {
            const unsigned higher = slot + (op.kind == AluKind::chains_1 ? 1 : 2);
            if (higher >= isa::channel_count) wave_.fault(concat(op.name, " has no higher slot to take a result from"));
            sources[op.sources] = &results_[higher];
        }
        if (inst.op == AluOp::MBCNT_32HI_INT || inst.op == AluOp::MBCNT_32LO_ACCUM_PREV_INT) sources[2] = &lane_numbers;
        const Arithmetic how{wave_.width, lanes_[slot], wave_.device.options.approximation, lenient_,
                             wave_.device.chip.generation};
        if (!(is_wide(inst.op) ? execute_wide(inst, how) : compute(inst, sources, how, results_[slot]))) {
            wave_.unsupported(op.name);
        }
    }

    // The slots that work together with this instruction's. Faults unless all hold its opcode.
    isa::Range slots_of(const AluInst& inst) const {
        const isa::Slots shape = slots(wave_.device.chip, inst.op);
        const unsigned size = shape >= isa::Slots::pair && shape <= isa::Slots::pair_zw ? 2
                              : shape == isa::Slots::three                              ? 3
                              : shape == isa::Slots::four                               ? 4
                                                                                        : 1;
        const unsigned first = size == 1 ? slot_of(inst) : size == 2 ? slot_of(inst) & 2 : 0;
        const auto is_member = [&](const AluInst& other) {
            return other.op == inst.op && slot_of(other) - first < size;
        };
        if (std::ranges::count_if(insts_, is_member) != size) {
            wave_.fault(concat(info(inst.op).name, " must fill ", size, " slots"));
        }
        return {first, size};
    }

    // The operation runs at its first slot.
    bool execute_wide(const AluInst& inst, const Arithmetic& how) {
        const auto [first, size] = slots_of(inst);
        return slot_of(inst) != first || compute_wide(inst, std::span(sources_).subspan(first, size), how,
                                                      std::span(results_).subspan(first, size));
    }

    void reach_barrier() {
        has_barrier_ = true;
        // A wavefront with no active lane is only passing through code that it could have jumped over.
        const LaneMask missing = wave_.launched & ~wave_.active;
        if (wave_.active != 0 && missing != 0) wave_.hazard("a barrier under divergent control flow", missing);
    }

    void write_back(const AluInst& inst) {
        const LaneMask lanes = lanes_[slot_of(inst)];
        Lanes& result = results_[slot_of(inst)];
        result.poison(~lanes | doubtful_lanes(inst));
        if (!inst.write) return;
        state_.last_writes.push_back({&inst, lanes});
        if (inst.relative) return write_relative(inst, result, lanes);
        // A write beyond NUM_GPRS is dropped, which is the way to discard an OP3 result.
        Lanes* gpr = wave_.gpr(inst.gpr, inst.channel);
        if (gpr == nullptr) return;
        gpr->assign(result, lanes);
        if (info(inst.op).kind == AluKind::mova) gpr->poison(lanes);
    }

    void write_relative(const AluInst& inst, const Lanes& result, LaneMask lanes) const {
        for (const unsigned lane : LanesOf{lanes & (wave_.valid | ~state_.address[0].poisoned())}) {
            const auto index = static_cast<int32_t>(wave_.address_in(state_.address[0], lane));
            if (Lanes* element = array_element(inst.gpr, inst.channel, lane)) {
                element->set(lane, result[lane]);
            } else {
                wave_.hazard(concat('R', inst.gpr, " with index ", index, " is not among the kernel's ",
                                    wave_.device.resources.gprs, " GPRs"),
                             lane_bit(lane));
            }
        }
    }

    void update_state(const AluInst& inst) {
        const unsigned slot = slot_of(inst);
        const AluKind kind = info(inst.op).kind;
        if (kind == AluKind::predicate) update_predicate(inst);
        if (kind == AluKind::kill) kill_where(results_[slot], lanes_[slot]);
        if (kind == AluKind::mova) {
            if (wave_.device.chip.is_cayman() && inst.gpr != 0) wave_.unsupported("MOVA_INT to anything but AR.x");
            state_.address[is_early_ ? slot % isa::channel_count : 0].assign(results_[slot], lanes_[slot]);
            results_[slot].poison(all_lanes);
        }
        // Mesa takes Cayman's four-slot multiplies as forwarded like a reduction.
        const bool is_multiply = !is_wide(inst.op) && slots(wave_.device.chip, inst.op) == isa::Slots::four;
        if (slot != 0 && (kind == AluKind::reduces || (is_multiply && !lenient_))) results_[slot].poison(all_lanes);
    }

    void kill_where(const Lanes& result, LaneMask lanes) const {
        const LaneMask poisoned = result.poisoned() & lanes & wave_.valid;
        if (poisoned != 0) wave_.fault("a kill depends on poison", poisoned);
        LaneMask killed = 0;
        for (const unsigned lane : LanesOf{lanes}) killed |= LaneMask{result.bits[lane] != 0} << lane;
        kill(wave_, killed);
    }

    void update_predicate(const AluInst& inst) {
        const LaneMask lanes = lanes_[slot_of(inst)];
        const Lanes& result = results_[slot_of(inst)];
        const LaneMask poisoned = result.poisoned() & lanes;
        LaneMask holds = 0;
        for (const unsigned lane : LanesOf{lanes}) holds |= LaneMask{result.bits[lane] == 0} << lane;
        if (inst.update_predicate) {
            state_.predicate = (state_.predicate & ~lanes) | holds;
            state_.poisoned_predicate = (state_.poisoned_predicate & ~lanes) | poisoned;
        }
        if (inst.update_exec_mask) {
            // Where an invalid pixel goes matters only to its neighbours' gradients.
            if ((poisoned & wave_.valid) != 0) wave_.fault("a branch depends on poison", poisoned & wave_.valid);
            state_.failed[wave_.device.chip.is_cayman() ? unsigned(inst.output_modifier) : 0] |= lanes & ~holds;
        }
    }

    void pop_queues() {
        for (unsigned i = 0; i < 2; ++i) {
            if (waiting_[i] > 0) state_.queues[i].erase(state_.queues[i].begin());
        }
    }

    Wavefront& wave_;
    ClauseState& state_;
    const std::array<uint32_t, 4>& literals_;
    std::span<const AluInst> insts_;
    bool lenient_;
    bool is_early_ = wave_.device.chip.generation < isa::Generation::evergreen;
    ClauseState::SlotResults& results_;
    std::array<size_t, 2> waiting_{state_.queues[0].size(), state_.queues[1].size()};  // before this group adds any
    std::array<Sources, isa::slot_count> sources_{};
    std::array<LaneMask, isa::slot_count> lanes_{};
    bool pops_ = false;
    bool has_barrier_ = false;
};

}  // namespace

void begin_alu_clause(Wavefront& wave, const isa::CfInst& clause) {
    ClauseState& state = wave.clause;
    state.kcache = {clause.kcache[0], clause.kcache[1]};
    if (wave.place.cf > 0) {
        const isa::CfInst& before = wave.device.program.cf[wave.place.cf - 1];
        if (before.op == isa::CfOp::ALU_EXTENDED) std::ranges::copy(before.kcache, state.kcache.begin() + 2);
    }
    for (Lanes& forwarded : state.results[state.current]) forwarded.poison(all_lanes);
    for (Lanes& temporary : wave.temporaries) temporary.poison(all_lanes);
    for (Lanes& index : state.address) index.poison(all_lanes);
    state.predicate = wave.active;
    state.poisoned_predicate = 0;
    state.failed = {};
    state.last_writes.clear();
    wave.place.step = 0;
}

Stop run_alu_groups(Wavefront& wave, const isa::CfInst& clause) {
    Counts& counts = wave.device.report.counts;
    const std::span<const isa::AluGroup> groups = wave.device.program.groups_of(clause);
    const auto waiting = [&] { return std::max(wave.clause.queues[0].size(), wave.clause.queues[1].size()); };
    for (uint32_t& step = *wave.place.step; step < groups.size(); ++step) {
        wave.count_step();
        ++counts.alu_groups;
        counts.alu_instructions += groups[step].insts.count;
        const bool has_barrier = Group(wave, groups[step]).run();
        if (waiting() > isa::max_lds_queue_depth) wave.hazard("more LDS results wait than the queue is known to hold");
        if (has_barrier) return Stop::at_barrier;
    }
    wave.place.step.reset();
    if (waiting() > 0) wave.fault("the clause ends with a result in the LDS queue");
    return Stop::ended;
}

}  // namespace terac::sim
