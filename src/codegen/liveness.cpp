#include "codegen/liveness.h"

namespace terac::codegen {

Liveness::Liveness(const Function& function) {
    const size_t block_count = function.blocks.size(), variable_count = function.variables.size();
    Groups<Block, Block>::Entries edges;
    Groups<Var, Block>::Entries early_reads, writes;
    IdVector<Var, Block> read_in(variable_count), written_in(variable_count);
    for (const Block block : function.blocks.ids()) {
        const BlockCode& code = function.blocks[block];
        const auto read = [&](Operand operand) {
            if (const Var var = operand.var();
                var && written_in[var] != block && std::exchange(read_in[var], block) != block)
                early_reads.emplace_back(var, block);
        };
        const auto write = [&](Var var) {
            if (var && std::exchange(written_in[var], block) != block) writes.emplace_back(var, block);
        };
        for (const Inst& inst : code.insts) {
            for (const Operand source : inst.sources()) read(source);
            for (const Var result : inst.results()) write(result);
        }
        for (const Copy& copy : code.copies) read(copy.from);
        for (const Copy& copy : code.copies) write(copy.to);
        for (const Block successor : code.successors)
            if (successor) edges.emplace_back(successor, block);
    }
    std::erase_if(writes, [&](const auto& write) { return !read_in[write.first]; });
    const Groups<Block, Block> predecessors(block_count, edges);
    const Groups<Var, Block> readers(variable_count, early_reads), writers(variable_count, writes);

    // For each block, the latest variable that was found to have each property there.
    struct Marks {
        Var written, live_in, live_out;
    };
    IdVector<Block, Marks> marks(block_count);
    Groups<Block, Var>::Entries ins, outs;
    std::vector<Block> work;
    for (const Var var : function.variables.ids()) {
        if (var == function.selector) {
            for (const Block block : function.blocks.ids()) {
                ins.emplace_back(block, var);
                outs.emplace_back(block, var);
            }
            continue;
        }
        if (!read_in[var]) continue;
        for (const Block block : writers[var]) marks[block].written = var;
        work.assign(readers[var].begin(), readers[var].end());
        while (!work.empty()) {
            const Block block = work.back();
            work.pop_back();
            if (std::exchange(marks[block].live_in, var) == var) continue;
            ins.emplace_back(block, var);
            for (const Block before : predecessors[block]) {
                if (std::exchange(marks[before].live_out, var) == var) continue;
                outs.emplace_back(before, var);
                if (marks[before].written != var) work.push_back(before);
            }
        }
    }
    in_.assign(block_count, ins);
    out_.assign(block_count, outs);
}

}  // namespace terac::codegen
