#include "sim/wavefront.h"

#include "support/bits.h"

namespace terac::sim {
namespace {

unsigned lanes_of(const Device& device, unsigned wavefront) {
    return std::min<unsigned>(device.chip.wavefront,
                              device.dispatch.grid.group_size() - wavefront * device.chip.wavefront);
}

std::string coordinates(const Grid::Size& size, uint32_t dimensions) {
    std::string text;
    for (uint32_t axis = 0; axis < dimensions; ++axis) append(text, axis == 0 ? "" : ", ", size[axis]);
    return dimensions == 1 ? text : concat('(', text, ')');
}

}  // namespace

Wavefront::Wavefront(Device& owner, unsigned number)
    : device(owner),
      index(number),
      launched(low_mask(lanes_of(owner, number))),
      width(lanes_of(owner, number)),
      gprs(std::max(owner.resources.gprs, 2U) * isa::channel_count),
      scratch(owner.resources.scratch_bytes / 4) {}

void Wavefront::start() {
    place = {};
    steps = 0;
    active = launched;
    stack.clear();
    for (Lanes& lanes : gprs) lanes.poison(all_lanes);
    const auto forget = [](PrivateWord& word) {
        word.value.poison(all_lanes);
        word.written.fill(0);
    };
    std::ranges::for_each(scratch, forget);
    forget(returned);
    for (const unsigned lane : LanesOf{launched}) {
        const Grid::Size id = device.dispatch.grid.local_id(index * device.chip.wavefront + lane);
        for (unsigned axis = 0; axis < 3; ++axis) {
            gprs[axis].set(lane, {id[axis]});
            gprs[isa::channel_count + axis].set(lane, {device.group_id[axis]});
        }
    }
    ++device.report.counts.wavefronts;
}

Lanes& Wavefront::memory_operand(unsigned number, unsigned channel) {
    if (number >= std::min(device.resources.gprs, isa::first_clause_temporary)) {
        fault(concat('R', number, " is not among the kernel's ", device.resources.gprs, " GPRs"));
    }
    return *gpr(number, channel);
}

void Wavefront::fault(std::string_view what, LaneMask lanes) const {
    throw Error(describe(Severity::error, what, lanes));
}

void Wavefront::hazard(std::string_view what, LaneMask lanes) {
    if (!device.executable.lenient) fault(what, lanes);
    if (device.warned.insert(place).second) device.report.warnings.push_back(describe(Severity::warning, what, lanes));
}

Diagnostic Wavefront::describe(Severity severity, std::string_view what, LaneMask lanes) const {
    const isa::Kernel& kernel = device.executable.kernel;
    const size_t cf = std::min<size_t>(place.cf, device.program.cf.size() - 1);
    const isa::CfInfo& op = info(device.program.cf[cf].op);
    // A listing numbers its groups and fetches in one sequence.
    size_t number = place.step.value_or(0);
    for (size_t i = 0; i < cf; ++i) number += device.program.cf[i].body.count;
    const size_t statement = cf + number + (place.step ? 1 : 0);
    const std::vector<Position>& positions = device.executable.positions;
    std::string where = concat("in '", kernel.name, "' at CF ", cf, " (", op.name, ')');
    if (place.step) append(where, op.form == isa::CfForm::alu ? ", group " : ", fetch ", number);
    const Grid& grid = device.dispatch.grid;
    if (lanes == 0) {
        append(where, "; wavefront ", index);
    } else {
        const uint32_t item = index * device.chip.wavefront + *LanesOf{lanes};
        append(where, "; work-item ", coordinates(grid.local_id(item), grid.dimensions));
    }
    append(where, " of work-group ", coordinates(device.group_id, grid.dimensions));
    return {severity, statement < positions.size() ? positions[statement] : kernel.position, std::string(what), where};
}

}  // namespace terac::sim
