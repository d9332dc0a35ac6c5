#include "support/error.h"

#include "support/text.h"

namespace terac {

Error::Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}

Error::Error(Position position, std::string_view message, std::string_view note)
    : diagnostic_{Severity::error, position, std::string(message), std::string(note)} {}

void internal_error(std::string_view pass, std::string_view what) {
    throw Error({}, concat("internal error in ", pass, ": ", what), "this is a bug in terac, not in the input");
}

}  // namespace terac
