#include "support/remarks.h"

#include <algorithm>

#include "support/sort.h"

namespace terac {

std::string Remarks::render(const Sources& sources) const {
    std::vector<Remark> sorted = remarks_;
    sort_by(sorted, [](const Remark& remark) { return remark.position.index(); });
    std::string out;
    for (const Remark& remark : sorted)
        append(out, sources.locate(remark.position).name(), ": remark: ", remark.text, '\n');
    return out;
}

}  // namespace terac
