#include "stats/statistics.h"

#include <algorithm>

#include "isa/usage.h"
#include "support/bits.h"

namespace terac::stats {
namespace {

using namespace isa;

constexpr unsigned max_resident_groups = 8;

unsigned largest_work_group(const Chip& chip, unsigned gprs) {
    unsigned size = default_max_work_group;
    while (size > chip.wavefront && chip.max_gprs(size) < gprs) size -= chip.wavefront;
    return size;
}

unsigned occupancy(const Chip& chip, const Resources& resources, unsigned work_group) {
    const unsigned group_wavefronts = divide_up(std::min(work_group, default_max_work_group), chip.wavefront);
    unsigned groups = max_resident_groups;
    if (resources.lds_bytes != 0) groups = std::min(groups, chip.lds_bytes() / resources.lds_bytes);
    const unsigned by_stack = chip.stack_entries / std::max(resources.stack_size, 1U);
    return std::min({resident_wavefronts(resources.gprs), groups * group_wavefronts, by_stack});
}

}  // namespace

Statistics statistics_of(const mc::Object& object, const mc::Function& function) {
    Program program = decode_function(object, function);
    Statistics stats{
        .resources = mc::resources_of(function.config),
        .code_bytes = function.size,
        .cf_instructions = static_cast<uint32_t>(program.cf.size()),
        .alu_groups = static_cast<uint32_t>(program.groups.size()),
        .alu_instructions = static_cast<uint32_t>(program.alu.size()),
        .fetches = static_cast<uint32_t>(program.fetches.size()),
    };
    stats.blocks = blocks_of(program, *object.chip, &stats.critical);
    if (!mc::declares_services(function.config)) stats.resources.services = used_services(program, function.stage);
    for (const CfInst& inst : program.cf) {
        stats.alu_clauses += info(inst.op).form == CfForm::alu;
        stats.fetch_clauses += info(inst.op).form == CfForm::fetch;
        stats.exports += info(inst.op).is_export();
    }
    for (const AluGroup& group : program.groups) stats.literal_slots += program.literal_slots(group);
    stats.max_work_group = function.signature ? function.signature->max_work_group
                                              : largest_work_group(*object.chip, stats.resources.gprs);
    stats.wavefronts = occupancy(*object.chip, stats.resources, stats.max_work_group);
    stats.program = std::move(program);
    return stats;
}

}  // namespace terac::stats
