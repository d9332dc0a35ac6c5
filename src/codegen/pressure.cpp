#include "codegen/pressure.h"

#include <algorithm>

namespace terac::codegen {

void Pressure::reset(const Graph& graph) {
    graph_ = &graph;
    frontier_ = Node(0);
    is_issued_.assign(graph.size() + 1, 0);
    live_after_.assign(graph.size(), 0);
    unread_.clear();
    int live = 0;
    for (const Life life : graph.lives()) {
        const Graph::LifeInfo& info = graph[life];
        unread_.add(info.reader_count);
        if (!info.is_used()) continue;
        ++(info.writer ? live_after_[info.writer] : live);
        if (!info.is_live_out) --live_after_[info.last_reader];
    }
    peak_ = live;
    for (int& after : live_after_) {
        after = live += after;
        peak_ = std::max(peak_, live);
    }
}

int Pressure::growth(Node node) const {
    int growth = 0;
    for (const Life life : graph_->writes(node)) growth += (*graph_)[life].is_used() ? 1 : 0;
    for (const Life life : graph_->reads(node)) growth -= is_last_read(life) ? 1 : 0;
    return growth;
}

bool Pressure::has_room(Node end, int extra, int limit) const {
    int over = 0;
    for (uint32_t i = frontier_.index(); i < end.index(); ++i) over |= limit - extra - live_after_[Node(i)];
    return over >= 0;
}

void Pressure::add(Node first, Node end, int change) {
    if (change == 0) return;
    for (uint32_t i = first.index(); i < end.index(); ++i) live_after_[Node(i)] += change;
}

void Pressure::issue(Node node) {
    add(frontier_, node, growth(node));
    for (const Life life : graph_->reads(node)) {
        if (is_last_read(life)) add(node, (*graph_)[life].last_reader, -1);
        --unread_[life];
    }
    is_issued_[node] = 1;
    while (is_issued_[frontier_] != 0) frontier_ = frontier_ + 1;
}

}  // namespace terac::codegen
