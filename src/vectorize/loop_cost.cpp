// Every factor is fixed. Its cost is that of the whole loop, with the work before it and the remainder, as a share of
// the old loop's. When the trip count is not known, that share is averaged over counts that kernels commonly have.
#include "vectorize/loop_cost.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "vectorize/dependence.h"
#include "vectorize/group_meter.h"

namespace terac::vectorize {
namespace {

using namespace ir;
using Time = GroupMeter::Time;

constexpr uint32_t common_trips[] = {1, 3, 4, 5, 7, 8, 9, 12, 16, 20, 32, 64};
constexpr uint32_t max_counted_trips = 256;
// Costs are in groups. Other wavefronts hide most of what these two take.
constexpr float groups_per_fetch = 0.5F, groups_per_clause = 1;
constexpr float max_share = 0.92F;
// Code takes time to compile, and room in the instruction cache.
constexpr float share_per_inst = 1.0F / 4096, max_share_for_growth = 0.1F;
// A wavefront runs a block if any of its lanes does.
constexpr float uniform_chance = 0.5F, divergent_chance = 0.9375F;
constexpr size_t max_sunk_insts = 16;
constexpr uint32_t max_live_words = 112;  // with more, too few wavefronts are resident to hide a fetch

float in_groups(const Cost& cost) {
    return cost.groups + groups_per_fetch * cost.fetches + groups_per_clause * cost.clauses;
}

// For a remark.
float rounded(float number) { return std::round(number * 10) / 10; }

class Model {
public:
    Model(LoopPlan& plan, const LoopTarget& target, const analysis::Uniformity& uniformity)
        : plan_(plan),
          f_(plan.f),
          loop_(plan.loop),
          chip_(target.chip),
          uniformity_(uniformity),
          times_(loop_.insts().size()) {
        for (const Block block : loop_.blocks()) chances_.push_back(find_chance(block));
    }

    // One iteration of the loop as it stands.
    float scalar_cost() {
        GroupMeter meter = start();
        for (const Block block : loop_.blocks()) {
            for (const Value inst : f_.body(block))
                if (!plan_.inductions.is_invariant(inst)) issue(meter, inst, 1);
            meter.branch(chance(block));
        }
        return in_groups(meter.cost());
    }

    // One step of `count` copies.
    float wide_cost(unsigned count) {
        sink_chains(count, nullptr);
        GroupMeter meter = start();
        const auto copies = static_cast<float>(count);
        meter.compute({}, {2, 2}, 1);  // the countdown
        for (const Value inst : loop_.insts())
            if (plan_[inst].leader == inst) time(inst) = meter.compute({}, {1, 1}, copies);
        for (const Block block : loop_.blocks()) measure_wide(meter, block, count);
        for (unsigned copy = 0; copy < count; ++copy) measure_serial(meter);
        meter.branch(1);
        return in_groups(meter.cost());
    }

    // Decides, for each predicated access, whether the chain that only it uses goes under its branch.
    void sink_chains(unsigned count, Remarks* remarks) {
        for (InstPlan& inst : plan_.insts) inst.sunk_into = {};
        for (const Block block : loop_.blocks()) {
            for (const Value inst : f_.body(block)) {
                const InstPlan& plan = plan_[inst];
                if (!plan_.is_conditional(block) || !plan.is_needed || !is_access(f_[inst].op)) continue;
                const auto remark = [&](const auto&... parts) {
                    if (remarks)
                        remarks->add("loops", f_[inst].position, "conditional ", info(f_[inst].op).name, parts...);
                };
                if (plan.is_single) {
                    remark(": no discount, as it is scalar after vectorization");
                } else if (plan.masking == Masking::emulated) {
                    remark(": no discount, as it is an emulated masked access that costs ", 2 * count - 2, " selects");
                } else if (plan.masking == Masking::none) {
                    remark(": no discount, as one branch serves all copies");
                } else {
                    const std::vector<Value> chain = chain_of(inst, block);
                    const float saved = discount(chain, block, count);
                    if (saved >= 0)
                        for (const Value link : chain) plan_[link].sunk_into = inst;
                    remark(": predicated with a chance of ", chance(block), "; the discount is ", rounded(saved),
                           " groups, so its chain of ", chain.size(), saved >= 0 ? " is scalarized" : " stays wide");
                }
            }
        }
    }

    // The most words that one copy's wide part holds at once.
    uint32_t live_words() const {
        std::vector<int> changes(loop_.insts().size() + 1);
        for (const Value inst : loop_.insts()) {
            const InstPlan& plan = plan_[inst];
            if (!plan.is_needed || plan.is_single || plan.is_serial || !plan.user) continue;
            const bool lasts = plan.user <= inst || plan_[plan.user].is_serial;
            const auto words = static_cast<int>(divide_up(f_.type(inst).bits(), 32U));
            changes[loop_.place(inst)] += words;
            changes[lasts ? changes.size() - 1 : loop_.place(plan.user)] -= words;
        }
        int live = 0, peak = 0;
        for (const int change : changes) peak = std::max(peak, live += change);
        return static_cast<uint32_t>(peak);
    }

private:
    Time& time(Value inst) { return times_[loop_.place(inst)]; }
    Time ready(Value value) { return loop_.defines(value) ? time(value) : Time{}; }
    float chance(Block block) const { return chances_[block.index() - loop_.header.index()]; }

    float find_chance(Block block) const {
        if (block == loop_.header) return 1;
        if (plan_[block].leader != block) return chance(plan_[block].leader);
        float sum = 0;
        for (const Edge edge : f_.incoming(block)) {
            const Value condition = plan_.condition(edge.from);
            const bool is_uniform = uniformity_.is_uniform(condition, edge.from);
            sum += chance(edge.from) * (!condition ? 1 : is_uniform ? uniform_chance : divergent_chance);
        }
        return std::min(sum, 1.0F);
    }

    // That the wide part of a block runs.
    float wide_chance(Block block, unsigned count) const {
        if (!plan_[block].is_guarded) return 1;
        float all_skip = 1;
        for (unsigned copy = 0; copy < (plan_[block].is_single ? 1 : count); ++copy) all_skip *= 1 - chance(block);
        return 1 - all_skip;
    }

    // Users come before their operands.
    std::vector<Value> chain_of(Value access, Block block) const {
        std::vector<Value> chain;
        const auto extend = [&](Value user) {
            for (const Value operand : f_.fields(user)) {
                if (!loop_.defines(operand) || operand < f_[block].first || !is_arithmetic(f_[operand].op)) continue;
                const InstPlan& plan = plan_[operand];
                if (plan.use_count == 1 && !plan.is_single && !plan.leader &&
                    plan.is_serial == plan_[access].is_serial && chain.size() < max_sunk_insts)
                    chain.push_back(operand);
            }
        };
        extend(access);
        for (size_t done = 0; done < chain.size();) extend(chain[done++]);
        return chain;
    }

    // What the chain's copies cost side by side, less what they cost one by one where they are needed.
    float discount(Values chain, Block block, unsigned count) {
        const auto groups = [&](unsigned copies) {
            GroupMeter meter = start_apart(chain);
            for (size_t i = chain.size(); i-- > 0;) issue(meter, chain[i], copies);
            meter.branch(1);
            return meter.cost().groups;
        };
        return wide_chance(block, count) * groups(count) - chance(block) * static_cast<float>(count) * groups(1);
    }

    GroupMeter start() {
        std::ranges::fill(times_, Time{});
        last_write_ = {};
        return GroupMeter(chip_);
    }
    GroupMeter start_apart(Values insts) {
        for (const Value inst : insts)
            for (const Value operand : f_.fields(inst))
                if (loop_.defines(operand)) time(operand) = {};
        return GroupMeter(chip_);
    }

    void issue(GroupMeter& meter, Value inst, unsigned count, Time start = {}) {
        const Inst& what = f_[inst];
        for (const Value operand : f_.fields(inst)) start = std::max(start, ready(operand));
        const bool is_ordered = is_access(what.op) && plan_[inst].is_serial;
        if (is_ordered) start = std::max(start, last_write_);
        auto copies = static_cast<float>(count);
        // Consecutive accesses become wide ones.
        if (is_access(what.op) && !is_ordered && plan_[inst].masking == Masking::none && what.alignment() >= 4 &&
            constant_stride(plan_, inst) == static_cast<int32_t>(f_.access_bytes(inst)))
            copies = std::min(copies, static_cast<float>(divide_up(count * f_.access_bytes(inst),
                                                                   what.space == Space::local ? 8U : 16U)));
        const bool is_fetch = what.op == Op::load && (what.space == Space::global || what.space == Space::constant);
        time(inst) = is_fetch ? meter.fetch(start, copies) : meter.compute(start, demand_of(f_, inst, chip_), copies);
        if (is_ordered && is_write(what.op)) last_write_ = time(inst);
    }

    // The part of the loop that a predicated access interrupts is executed with the chance `around`.
    void issue_masked(GroupMeter& meter, Value inst, Block block, unsigned count, float around) {
        if (plan_[inst].masking == Masking::emulated && count > 1) {
            const auto selects = static_cast<float>(2 * count - 2);
            return issue(meter, inst, count, meter.compute(ready(f_.address(inst).base), {selects / 2, selects}, 1));
        }
        if (plan_[inst].masking != Masking::predicated) return issue(meter, inst, count);
        meter.branch(around);
        for (unsigned copy = 0; copy < count; ++copy) {
            meter.compute({}, {1, 1}, 1);
            meter.branch(around);
            for (const Value link : IdRange(f_[block].first, inst))
                if (plan_[link].sunk_into == inst) issue(meter, link, 1);
            issue(meter, inst, 1);
            meter.branch(chance(block));
        }
    }

    void pass_arguments(GroupMeter& meter, Block block, bool serial, unsigned count) {
        for (uint32_t side = 0; side < plan_.inner_edges(block); ++side) {
            const bool is_first = f_.incoming(f_.target({block, side}))[0].from == block;
            plan_.for_each_passed({block, side}, [&](Value param, Value argument) {
                if (plan_[param].is_serial != serial) return;
                time(param) =
                    is_first ? ready(argument)
                             : meter.compute(std::max(ready(argument), time(param)), {1, 1}, static_cast<float>(count));
            });
        }
    }

    void measure_wide(GroupMeter& meter, Block block, unsigned count) {
        const float runs = wide_chance(block, count);
        if (plan_[block].is_guarded) {
            const unsigned masks = plan_[block].is_single ? 1 : count;
            meter.compute(ready(plan_.condition(f_[block].dominator)), {static_cast<float>(std::bit_width(masks)), 2},
                          static_cast<float>(masks));
            meter.branch(1);
        }
        for (const Value inst : f_.body(block))
            if (plan_.stands_in(inst, false) && !plan_.inductions.is_invariant(inst)) {
                issue_masked(meter, inst, block, plan_[inst].is_single ? 1 : count, runs);
            } else if (f_[inst].op == Op::result) {
                time(inst) = time(f_.operand(inst, 0));
            }
        pass_arguments(meter, block, false, count);
        if (plan_[block].is_guarded) meter.branch(runs);
    }

    void measure_serial(GroupMeter& meter) {
        for (const Block block : loop_.blocks()) {
            for (const Value inst : f_.body(block))
                if (plan_[inst].is_needed && plan_[inst].is_serial && !plan_[inst].sunk_into)
                    issue_masked(meter, inst, block, 1, 1);
            pass_arguments(meter, block, true, 1);
        }
        for (const Value param : plan_.params)
            if (plan_[param].is_serial) time(param) = ready(loop_.next(f_, param));
    }

    LoopPlan& plan_;
    const Function& f_;
    const analysis::SimpleLoop& loop_;
    const isa::Chip& chip_;
    const analysis::Uniformity& uniformity_;
    std::vector<float> chances_;  // by block: that a wavefront runs it in an iteration
    std::vector<Time> times_;
    Time last_write_;
};

// The costs of a loop's parts, from which that of any trip count follows.
struct Parts {
    std::array<float, max_factor + 1> step = {};  // by the number of copies
    float entry = 0;
    float test = 1;  // of whether a stage runs
    bool is_divergent = false;

    // Where lanes differ in their trip counts, some lane needs every part of the remainder.
    float total(uint32_t trips, unsigned factor, bool has_ladder, bool has_reductions) const {
        float sum = entry + test;
        uint32_t left = trips;
        for (unsigned count = factor; count > 1; count = has_ladder ? count / 2 : 1) {
            const uint32_t steps = left / count;
            sum += test + static_cast<float>(steps) * step[count];
            if (steps > 0 && has_reductions) sum += static_cast<float>(std::countr_zero(count));
            left = is_divergent && steps > 0 ? count - 1 : left % count;
        }
        return sum + static_cast<float>(left) * step[1];
    }
};

float entry_cost(const LoopPlan& plan) {
    const bool is_variable = !plan.inductions.constant_stride(plan.exit.counter);
    const bool divides = is_variable && plan.exit.kind == analysis::ExitTest::Kind::unequal;
    return static_cast<float>(3 + (is_variable ? 2 : 0) + (divides ? 12 : 0) + 2 * plan.checks.size());
}

// The largest factor for which there can be enough iterations, as far as the known bits of the counter's ends say.
unsigned reachable_factor(const LoopPlan& plan) {
    const analysis::ExitTest& test = plan.exit;
    const auto stride = plan.inductions.constant_stride(test.counter), bound = plan.f.constant(test.bound);
    if (!stride || *stride == 0 || !bound || test.is_descending || test.is_signed ||
        test.kind == analysis::ExitTest::Kind::unequal)
        return max_factor;
    return static_cast<unsigned>(std::min<uint64_t>(*bound / *stride, max_factor - 1) + 1);
}

void remark_on_choice(const LoopPlan& plan, const Parts& parts, float share, std::string_view limit, Remarks& remarks) {
    std::string text = plan.factor == 1 ? "not vectorized: no factor pays" : concat("vectorized by ", plan.factor);
    if (plan.factor > 1) append(text, ", for ", std::lround(share * 100), "% of the cost");
    append(text, "; an iteration costs ", rounded(parts.step[1]), " groups");
    for (unsigned count = 2; count <= max_factor && parts.step[count] > 0; count *= 2)
        append(text, ", ", count, " cost ", rounded(parts.step[count]));
    if (!limit.empty()) append(text, "; ", limit);
    if (plan.has_ordered_accesses) text += "; accesses that may depend on each other stay in order";
    if (plan.factor > 1 && !plan.checks.empty()) append(text, "; checks at run time: ", plan.checks.size());
    if (plan.factor > 1 && !plan.reductions.empty()) append(text, "; reductions: ", plan.reductions.size());
    remarks.add("loops", analysis::loop_position(plan.f, plan.loop.header), text);
}

}  // namespace

void choose_factor(LoopPlan& plan, const LoopTarget& target, const analysis::Uniformity& uniformity, uint32_t& room,
                   Remarks& remarks) {
    Model model(plan, target, uniformity);
    const std::optional<uint32_t> known = analysis::constant_trips(plan.f, plan.loop, max_counted_trips);
    const std::span<const uint32_t> trip_counts = known ? std::span(&*known, 1) : common_trips;
    Parts parts{.entry = known ? 0 : entry_cost(plan),
                .test = known ? 0.0F : 1.0F,
                .is_divergent = !uniformity.is_uniform(plan.condition(plan.loop.latch()), plan.loop.latch())};
    parts.step[1] = model.scalar_cost();

    const uint32_t size = plan.loop.insts().size(), words = model.live_words();
    const auto limit_on = [&](unsigned factor) -> std::string_view {
        if (factor > plan.safe_factor) return "a dependence allows no more";
        if (factor > known.value_or(reachable_factor(plan))) return "there are no more iterations";
        if (factor * words > std::min(max_live_words, 3 * target.max_gprs)) return "registers allow no more";
        return factor * size > room ? "the kernel may grow no more" : "";
    };
    float best = max_share, best_share = 1;
    uint32_t best_growth = 0;
    unsigned factor = 2;
    for (; factor <= max_factor && limit_on(factor).empty(); factor *= 2) {
        parts.step[factor] = model.wide_cost(factor);
        for (const bool has_ladder : {false, true}) {
            float share = 0;
            for (const uint32_t trips : trip_counts)
                share += parts.total(trips, factor, has_ladder, !plan.reductions.empty()) /
                         (static_cast<float>(trips * trip_counts.size()) * parts.step[1]);
            const uint32_t growth = size * (has_ladder ? 2 * factor - 2 : factor);
            const float price = std::min(static_cast<float>(size) * share_per_inst, max_share_for_growth / 2) *
                                static_cast<float>(growth) / static_cast<float>(size);
            if (share + price >= best || growth > room) continue;
            best = share + price;
            best_share = share;
            best_growth = growth;
            plan.factor = factor;
            plan.has_ladder = has_ladder;
        }
    }
    room -= best_growth;
    if (remarks.is_wanted())
        remark_on_choice(plan, parts, best_share, factor <= max_factor ? limit_on(factor) : "", remarks);
    if (plan.factor > 1) model.sink_chains(plan.factor, &remarks);
}

}  // namespace terac::vectorize
