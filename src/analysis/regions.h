// Alias analysis: sorts a kernel's pointers into regions, so that pointers of two regions never reach the same byte.
//
// Every alloca, variable and pointer parameter starts in a region of its own, and regions join wherever pointers mix.
// Each space has one more for pointers that come out of memory or integers, which any that goes into them joins, as
// does a global parameter without `restrict`. It is one sweep, with no fixpoint.
#pragma once

#include "ir/function.h"

namespace terac::analysis {

using Region = Id<struct RegionTag>;

class Regions {
public:
    explicit Regions(const ir::Function& kernel);

    size_t size() const { return contents_.size(); }
    Region of(ir::Value pointer) const {
        return is_variable(pointer) ? regions_[pointer] : unknown(kernel_.type(pointer).space());
    }
    Region of_access(ir::Value access) const { return of(kernel_.address(access).base); }

    bool may_be_variable(Region region) const { return contents_[region].variable; }
    bool may_be_buffer(Region region) const { return contents_[region].buffer; }

private:
    struct Contents {
        bool variable = false;
        bool buffer = false;
    };

    static Region unknown(ir::Space space) { return Region(static_cast<size_t>(space)); }

    const ir::Function& kernel_;
    IdVector<ir::Value, Region> regions_;
    IdVector<Region, Contents> contents_;
};

}  // namespace terac::analysis
