#include "support/remarks.h"

#include <algorithm>

namespace terac {

std::string Remarks::render(const Sources& sources) const {
    std::vector<Remark> sorted = remarks_;
    std::ranges::stable_sort(sorted, {}, &Remark::position);
    std::string out;
    Place place;
    for (const Remark& remark : sorted) {
        place = sources.locate(remark.position, place);
        append(out, place.name(), ": remark: ", remark.text, '\n');
    }
    return out;
}

}  // namespace terac
