#include "ir/images.h"

#include "support/text.h"

namespace terac::ir {
namespace {

constexpr size_t count_of_others(Op op) { return op == Op::image_store ? 5 : 2; }  // all but the coordinates

Vec4 vector_of(std::span<const Datum> data) {
    Vec4 vector;
    for (unsigned i = 0; i < data.size(); ++i) vector.set(i, static_cast<uint32_t>(data[i].bits), data[i].poison == 0);
    return vector;
}

Image::Point point_in(const Vec4& place) {
    return {int32_t(place.bits[0]), int32_t(place.bits[1]), int32_t(place.bits[2])};
}

Texel read(Op op, const Image& image, Datum sampler, const Vec4& place) {
    if (place.undefined != 0 || sampler.poison != 0) return undefined_vec4;
    const auto word = static_cast<uint32_t>(sampler.bits);
    const SamplerState state = fixed_sampler_state(fixed_sampler_of(word));
    if (op == Op::image_sample) {
        const uint8_t normalized = (word & sampler_flag::normalized) != 0 ? 7 : 0;
        return sample(image, state, {{place.number(0), place.number(1), place.number(2)}, normalized}, 0);
    }
    if ((word & (sampler_flag::normalized | sampler_flag::linear)) != 0) return undefined_vec4;
    const Image::Point point = point_in(place);
    if ((word & sampler_flag::addressing) == 0) return image.load(point);
    return sample(image, state, {{float(point[0]), float(point[1]), float(point[2])}, 0}, 0);
}

}  // namespace

ImageAccess image_access(const Function& function, Value inst) {
    const Values fields = function.fields(inst);
    if (function[inst].op != Op::image_store) return {fields[0], fields[1], fields.subspan(2)};
    return {fields[0], {}, fields.subspan(1, fields.size() - 5), fields.last(4)};
}

std::string image_access_fault(Op op, std::span<const Type> operands) {
    if (operands.size() != count_of_others(op) + 2 && operands.size() != count_of_others(op) + 3) {
        return concat('\'', info(op).name, "' takes an image, ",
                      op == Op::image_store ? "2 or 3 coordinates and 4 channels" : "a sampler and 2 or 3 coordinates");
    }
    if (operands[0].space() != Space::argument) return "this is no image";
    if (!std::ranges::all_of(operands.subspan(1), [](Type type) { return type.agrees_with(i32); }))
        return concat('\'', info(op).name, "' takes operands of 32 bits");
    return {};
}

Value emit_image_access(Builder& out, Op op, Type element, Values operands) {
    return op == Op::image_store ? out.special(op, {}, 0, 0, operands) : out.special(op, element, 4, 0, operands);
}

Value emit_image_property(Builder& out, Value image, ImageProperty property) {
    return out.load(i32, 1, {Space::argument, {image, {}, 4 * static_cast<uint32_t>(property)}, 4, Flags::in_bounds});
}

Parameter opaque_parameter(Opaque kind) {
    if (kind == Opaque::sampler) return {.type = i32, .opaque = kind};
    return {.type = Type::pointer(Space::argument), .bytes = image_argument_bytes, .alignment = 4, .opaque = kind};
}

Texel evaluate_image_access(Op op, BoundImage& bound, std::span<const Datum> operands) {
    const auto fail = [](std::string_view message) { throw Error({}, message); };
    Image& image = bound.image;
    if (bound.is_written != (op == Op::image_store))
        fail(concat("this image is only ", bound.is_written ? "written" : "read"));
    if (operands.size() + 1 != count_of_others(op) + image.axes())
        fail(concat("this image has ", image.axes(), " axes"));
    if (op != Op::image_store) return read(op, image, operands[0], vector_of(operands.subspan(1)));
    const Vec4 place = vector_of(operands.first(image.axes()));
    if (place.undefined != 0) fail("an address depends on an undefined value");
    if (!image.contains(point_in(place), 0)) fail(outside_message(image, point_in(place)));
    image.store(point_in(place), vector_of(operands.last(4)));
    return {};
}

}  // namespace terac::ir
