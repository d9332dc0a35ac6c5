#include "support/error.h"

#include "support/text.h"

namespace terac {

void internal_error(std::string_view pass, std::string_view what) {
    throw Error({}, concat("internal error in ", pass, ": ", what), "this is a bug in terac, not in the input");
}

}  // namespace terac
