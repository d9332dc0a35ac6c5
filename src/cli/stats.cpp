// terac stats: the figures of each kernel, as text, as JSON or as a page.
#include "cli/commands.h"
#include "stats/report.h"
#include "support/files.h"

namespace terac::cli {

void stats_command(Invocation& invocation) {
    const mc::Object object = invocation.load(invocation.options.operands);
    const stats::Form form = invocation.options.json ? stats::Form::json : stats::Form::text;
    mc::Diagnostics skipped;
    const std::string out = stats::report(object, form, invocation.options.operands[0], skipped);
    invocation.report(skipped);
    write_file("-", out);
}

}  // namespace terac::cli
