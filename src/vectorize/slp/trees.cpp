#include "vectorize/slp/trees.h"

#include <algorithm>

#include "vectorize/slp/costs.h"

namespace terac::vectorize::slp {

using namespace ir;

namespace {

constexpr size_t max_tree_bundles = 16;

bool is_member(const Lane& lane) { return lane.value && lane.fit != Lane::Fit::bare; }

}  // namespace

void Trees::enter(Block block) {
    first_ = kernel_.body(block)[0];
    end_ = kernel_.terminator(block);
    nodes_.assign(kernel_.body(block).size(), {});
    for (const Value inst : kernel_.body(block).reversed())
        if (kernel_.uses().is_live(inst) && is_arithmetic(kernel_[inst].op))
            for (const Value operand : kernel_.fields(inst))
                if (is_inside(operand)) node(operand).first_user = inst;
}

bool Trees::is_free(Value value) {
    return is_inside(value) && is_arithmetic(kernel_[value].op) && !node(value).is_taken;
}

// A lane keeps its own opcode where that is cheaper: a shift never becomes a multiply.
bool Trees::adopts_main(const Lane& lane) const {
    return lane.fit == Lane::Fit::converted && (!is_scarce(lane.op, chip_) || is_scarce(kernel_[lane.value].op, chip_));
}

// A lane that cannot be read as the main opcode in any way drops out, and the others go on.
Trees::Bundle Trees::match_as(const Row& row, Value main) {
    const Op op = kernel_[main].op;
    Bundle bundle{.main = main};
    for (size_t k = 0; k < max_lanes; ++k) {
        const Value value = row[k];
        if (!value || std::ranges::find(row, value) != row.begin() + k) continue;
        std::optional<Lane> lane = is_free(value) ? as_operation(kernel_, value, op) : std::nullopt;
        if (lane) {
            ++bundle.members;
            bundle.scarce += is_scarce(adopts_main(*lane) ? op : kernel_[value].op, chip_) ? 1 : 0;
        } else {
            lane = as_bare_operand(kernel_, value, op);
        }
        if (lane) bundle.lanes[k] = *lane;
    }
    return bundle;
}

// The main opcode is the one that takes in the most members, and of those the cheapest.
Trees::Bundle Trees::match(const Row& row) {
    Bundle best;
    for (const Value main : row) {
        if (!is_free(main) || (best.main && kernel_[main].op == kernel_[best.main].op)) continue;
        const Bundle bundle = match_as(row, main);
        if (bundle.members > best.members || (bundle.members == best.members && bundle.scarce < best.scarce))
            best = bundle;
    }
    return best;
}

// Swaps the operands of a commutative lane where that makes them more like the main member's.
void Trees::align_operands(Bundle& bundle) const {
    if (info(kernel_[bundle.main].op).trait != commutes) return;
    const auto likeness = [&](Value value, unsigned index) {
        return is_variable(value) && kernel_.is(kernel_.operand(bundle.main, index), kernel_[value].op) ? 1 : 0;
    };
    for (Lane& lane : bundle.lanes) {
        Value &a = lane.operands[0], &b = lane.operands[1];
        if (likeness(b, 0) + likeness(a, 1) > likeness(a, 0) + likeness(b, 1)) std::swap(a, b);
    }
}

// Breadth first. A bundle of one member is kept, as the bare lanes beside it may match its operands.
void Trees::match_tree(const Row& roots) {
    const auto add = [&](const Row& row) {
        if (tree_.size() == max_tree_bundles || std::ranges::count_if(row, [&](Value v) { return is_free(v); }) < 2)
            return;
        Bundle bundle = match(row);
        align_operands(bundle);
        for (const Lane& lane : bundle.lanes)
            if (is_member(lane)) node(lane.value).is_taken = true;
        tree_.push_back(bundle);
    };
    tree_.clear();
    add(roots);
    for (size_t next = 0; next < tree_.size();) {
        const Bundle user = tree_[next++];
        for (unsigned index = 0; index < arity(kernel_[user.main].op); ++index) {
            Row row;
            std::ranges::transform(user.lanes, row.begin(), [&](const Lane& lane) { return lane.operands[index]; });
            add(row);
        }
    }
}

bool Trees::try_schedule(const Bundle& bundle) {
    Row members;
    size_t count = 0;
    for (const Lane& lane : bundle.lanes)
        if (is_member(lane)) members[count++] = lane.value;
    const Inst& main = kernel_[bundle.main];
    const Schedule::Verdict verdict = schedule_.try_bundle(Values(members).first(count));
    if (verdict != Schedule::Verdict::bundled) {
        remarks_.add("slp", main.position, count, " lanes of ", info(main.op).name,
                     " are cancelled: ", reason(verdict));
        return false;
    }
    remarks_.add("slp", main.position, count, " lanes of ", info(main.op).name, " lie side by side: groups ",
                 bundle.groups(), " against ", count);
    return true;
}

void Trees::grow(const Row& roots) {
    match_tree(roots);
    std::erase_if(tree_, [](const Bundle& bundle) { return bundle.members < 2; });
    if (tree_.empty()) return;
    unsigned together = 0, apart = 0;
    for (const Bundle& bundle : tree_) {
        together += bundle.groups();
        apart += bundle.members;
    }
    if (together >= apart)
        return remarks_.add("slp", kernel_[tree_[0].main].position, "a tree of ", apart,
                            " operations stays as it is: groups ", together, " against ", apart);
    for (const Bundle& bundle : tree_)
        if (try_schedule(bundle))
            std::ranges::copy_if(bundle.lanes, std::back_inserter(converted_),
                                 [&](const Lane& lane) { return adopts_main(lane); });
}

void Trees::grow(Values roots) {
    Row row;
    std::ranges::copy(roots, row.begin());
    grow(row);
}

// Follows the first users for as long as they make a bundle, and grows back from there.
void Trees::grow_from_results(Values results) {
    Row row;
    std::ranges::copy(results, row.begin());
    for (size_t depth = 0; depth < max_tree_bundles; ++depth) {
        Row users;
        std::ranges::transform(row, users.begin(),
                               [&](Value v) { return is_inside(v) ? node(v).first_user : Value{}; });
        if (match(users).members < 2) break;
        row = users;
    }
    grow(row);
}

}  // namespace terac::vectorize::slp
