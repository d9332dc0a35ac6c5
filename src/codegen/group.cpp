#include "codegen/group.h"

#include <algorithm>
#include <bit>

namespace terac::codegen {
namespace {

using isa::PortRead;

constexpr unsigned trans_slot = static_cast<unsigned>(isa::Slot::t);

// The fillings that leave all of `slots` free.
constexpr auto leaving_free = [] {
    std::array<uint16_t, 16> table = {};
    for (unsigned slots = 0; slots < 16; ++slots)
        for (unsigned filling = 0; filling < 16; ++filling)
            if ((filling & slots) == 0) table[slots] = static_cast<uint16_t>(table[slots] | 1U << filling);
    return table;
}();

// Calls `visit` with each set of vector slots that the member could take.
template <class Visit>
void for_each_option(const Member& member, Visit visit) {
    if (member.shape != Member::Shape::single)
        return visit(member.shape == Member::Shape::row ? member.channels
                                                        : static_cast<Channels>((1U << member.width) - 1));
    for (unsigned channel = 0; channel < isa::channel_count; ++channel)
        if ((member.channels & only(channel)) != 0) visit(only(channel));
}

// The place of `wanted` among the first `count`, to which it is added if it is new; `taken.size()` if they are full.
template <size_t size>
size_t find_or_add(std::array<uint32_t, size>& taken, uint8_t& count, uint32_t wanted) {
    size_t place = 0;
    while (place < count && taken[place] != wanted) ++place;
    if (place == count && place < size) taken[count++] = wanted;
    return place;
}

}  // namespace

unsigned least_loaded(Channels channels, const Group::Loads& loads) {
    unsigned best = std::countr_zero(channels);
    for (unsigned channel = best + 1; channel < isa::channel_count; ++channel)
        if ((channels & only(channel)) != 0 && loads[channel] <= loads[best]) best = channel;
    return best;
}

void Group::clear() {
    lane_count_ = member_count_ = vector_width_ = 0;
    trans_ = nobody;
    constants_.literals = {};
    constants_.literal_count = constants_.read_count = 0;
    ports_ = {};
}

void Group::begin() {
    candidate_end_ = lane_count_;
    candidate_constants_ = constants_;
    is_unreadable_ = reads_queue_ = false;
}

Lane& Group::add_lane(isa::AluOp op, Var result) {
    return lanes_[candidate_end_++] = {.inst = {.op = op}, .result = result};
}

void Group::set_uniform(Lane& lane, unsigned index, uint32_t word, bool is_relative) {
    Constants& constants = candidate_constants_;
    const bool reads_words = chip_.generation == isa::Generation::r600;
    const uint32_t read = (reads_words ? word : word / 2) * 2 + (is_relative ? 1 : 0);
    is_unreadable_ |= find_or_add(constants.reads, constants.read_count, read) >= (reads_words ? 4U : 2U);
    uint32_t sel = isa::sel::constant_file + word / 4;
    if (!uses_constant_file_) {
        const size_t set = find_or_add(constants.windows, constants.window_count, word / window_words);
        is_unreadable_ |= set == constants.windows.size();
        sel = isa::sel::kcache[set] + word % window_words / 4;
    }
    lane.inst.sources[index] = {
        .sel = static_cast<uint16_t>(sel), .channel = static_cast<uint8_t>(word % 4), .relative = is_relative};
    lane.ports.sources[index] = PortRead::constant();
}

void Group::set_source(Lane& lane, unsigned index, Operand operand) {
    isa::AluSource& source = lane.inst.sources[index];
    PortRead& port = lane.ports.sources[index];
    Constants& constants = candidate_constants_;
    port = PortRead::constant();
    switch (operand.kind) {
    case Operand::Kind::variable: {
        const Var var = operand.var();
        const auto forward = std::ranges::find(forwards, var, &Forward::var);
        // Mesa never forwards into a 64-bit instruction.
        if (forward != forwards.end() && (forward->source.is_queue() || !info(lane.inst.op).is_64_bit())) {
            source = forward->source;
            port = source.is_queue() ? PortRead{} : PortRead::forwarded();
            reads_queue_ |= source.is_queue();
            is_unreadable_ |= source.is_queue() && (index == 2 || lane.inst.is_lds() || info(lane.inst.op).is_64_bit());
        } else {
            source.channel = static_cast<uint8_t>(std::countr_zero(variables_[var].channels));
            lane.reads[index] = var;
            port = PortRead::gpr(var.index(), source.channel);
        }
        break;
    }
    case Operand::Kind::constant:
        source.sel = isa::inline_constant(operand.bits).value_or(isa::sel::literal);
        if (source.sel != isa::sel::literal) break;
        source.channel = static_cast<uint8_t>(find_or_add(constants.literals, constants.literal_count, operand.bits));
        is_unreadable_ |= source.channel == constants.literals.size();
        break;
    case Operand::Kind::argument: set_uniform(lane, index, operand.bits, false); break;
    default: source.sel = static_cast<uint16_t>(operand.bits);
    }
    source.negate = operand.negate;
    source.absolute = operand.absolute;
}

// A member that can go anywhere takes whatever slot the others leave, so it needs only to be counted.
Group::Fillings Group::extend(Fillings before, const Member& member) {
    if (member.shape == Member::Shape::single && member.channels == any_channel) return before;
    unsigned after = 0;
    for_each_option(member,
                    [&](Channels slots) { after |= static_cast<unsigned>(before & leaving_free[slots]) << slots; });
    return static_cast<Fillings>(after);
}

// Finds all the bank swizzles anew. They do not depend on which vector slot each member will have.
bool Group::search_ports(unsigned trans) {
    isa::GroupReads reads;
    std::array<Lane*, isa::slot_count> readers = {};
    for (unsigned i = 0, width = 0; i < member_count_; ++i) {
        for (unsigned k = 0; k < members_[i].width; ++k) {
            const unsigned place = i == trans ? trans_slot : width++;
            readers[place] = &lanes_[members_[i].first_lane + k];
            reads[place] = readers[place]->ports;
        }
    }
    const auto swizzles = isa::find_bank_swizzles(reads);
    if (!swizzles) return false;
    ports_ = {};
    for (unsigned place = 0; place < isa::slot_count; ++place) {
        if (!readers[place]) continue;
        reads[place].allowed = static_cast<uint8_t>(1U << (*swizzles)[place]);
        readers[place]->inst.bank_swizzle = *ports_.claim(reads[place], place == trans_slot);
    }
    return true;
}

// Whether the members fit, the newcomer among them, with `trans` in slot t. If so, the group takes that form.
bool Group::fits(unsigned newcomer, unsigned trans) {
    Fillings fillings = 1;
    unsigned width = 0;
    for (unsigned i = 0; i < member_count_; ++i) {
        if (i == trans) continue;
        fillings = extend(fillings, members_[i]);
        width += members_[i].width;
    }
    if (fillings == 0 || width > isa::channel_count) return false;

    Lane& lane = lanes_[members_[newcomer].first_lane];
    const bool moves_nobody = members_[newcomer].width == 1 && (trans == trans_ || trans == newcomer);
    if (const auto swizzle = moves_nobody ? ports_.claim(lane.ports, trans == newcomer) : std::nullopt) {
        lane.inst.bank_swizzle = *swizzle;
    } else if (!ports_.might_admit(lane.ports) || !search_ports(trans)) {
        return false;
    }
    trans_ = trans;
    vector_width_ = width;
    return true;
}

bool Group::try_add(Member member) {
    // A queue is read only by a plain instruction in a vector slot.
    if (reads_queue_) member.may_be_trans = false;
    if (is_unreadable_ || (reads_queue_ && member.shape != Member::Shape::single)) return false;
    const unsigned newcomer = member_count_++;
    members_[newcomer] = {member, static_cast<uint8_t>(lane_count_)};

    bool is_in = member.may_be_vector && member.width <= free_vector_slots() && fits(newcomer, trans_);
    if (!is_in && has_free_trans()) {
        is_in = member.may_be_trans && fits(newcomer, newcomer);
        for (unsigned other = newcomer; !is_in && member.may_be_vector && other-- > 0;)
            is_in = members_[other].may_be_trans && fits(newcomer, other);
    }
    if (!is_in) {
        --member_count_;
        return false;
    }
    lane_count_ = candidate_end_;
    constants_ = candidate_constants_;
    return true;
}

bool Group::try_replace(Var result, Member member) {
    if (is_unreadable_ || member.shape != Member::Shape::single || !member.may_be_vector) return false;
    Placed& place = *std::find_if(members_.begin(), members_.end(),
                                  [&](const Placed& other) { return lanes_[other.first_lane].result == result; });
    member.may_be_trans = false;
    const Placed replaced = std::exchange(place, {member, static_cast<uint8_t>(lane_count_)});
    if (!fits(static_cast<unsigned>(&place - members_.data()), trans_)) {
        place = replaced;
        return false;
    }
    lane_count_ = candidate_end_;
    constants_ = candidate_constants_;
    return true;
}

// The best slots for a vector member, of those that leave room for the members after it.
Channels Group::choose_slots(unsigned index, Channels taken, const Loads& loads) const {
    const Placed& member = members_[index];
    Fillings others = static_cast<Fillings>(1U << taken);
    for (unsigned later = index + 1; later < member_count_; ++later)
        if (later != trans_) others = extend(others, members_[later]);
    Channels open = 0;
    for_each_option(member, [&](Channels slots) {
        if ((others & leaving_free[slots]) != 0) open |= slots;
    });
    if (member.shape != Member::Shape::single) return open;
    // An instruction that has a choice runs in t only if the vector slot of its channel is taken.
    if (trans_ != nobody && members_[trans_].may_be_vector && (members_[trans_].channels & taken) == 0 &&
        (members_[trans_].channels & open) != 0)
        open &= members_[trans_].channels;
    return only(least_loaded(open, loads));
}

void Group::settle(Lane& lane, unsigned slot, unsigned channel, Loads& loads) {
    lane.inst.slot = static_cast<isa::Slot>(slot);
    lane.inst.channel = static_cast<uint8_t>(channel);
    if (!lane.result) return;
    lane.inst.write = true;
    variables_[lane.result].channels = only(channel);
    ++loads[channel];
}

std::array<Lane*, isa::slot_count> Group::close(Loads loads) {
    std::array<Lane*, isa::slot_count> slots = {};
    forwards = {};
    Channels taken = 0;
    for (unsigned i = 0; i < member_count_; ++i) {
        if (i == trans_) continue;
        const Placed& member = members_[i];
        const Channels mine = choose_slots(i, taken, loads);
        taken |= mine;
        const unsigned first = std::countr_zero(mine);
        if (member.shape == Member::Shape::repeated)
            std::swap(lanes_[member.first_lane].result,
                      lanes_[member.first_lane + least_loaded(mine & member.channels, loads)].result);
        for (unsigned k = 0; k < member.width; ++k)
            settle(*(slots[first + k] = &lanes_[member.first_lane + k]), first + k, first + k, loads);
        if (member.is_forwarded) forwards[first] = {slots[first]->result, {isa::sel::pv, static_cast<uint8_t>(first)}};
    }
    if (trans_ == nobody) return slots;

    const Placed& member = members_[trans_];
    const bool is_covered = !member.may_be_vector || (member.channels & taken) != 0;
    const unsigned channel =
        least_loaded(member.may_be_vector && is_covered ? member.channels & taken : member.channels, loads);
    if (!is_covered) {
        begin();
        settle(*(slots[channel] = &add_lane(isa::AluOp::NOP)), channel, channel, loads);
    }
    settle(*(slots[trans_slot] = &lanes_[member.first_lane]), trans_slot, channel, loads);
    if (member.is_forwarded) forwards[trans_slot] = {slots[trans_slot]->result, {isa::sel::ps}};
    return slots;
}

}  // namespace terac::codegen
