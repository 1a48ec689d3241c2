/* Samplers: addressing, the faces of cubes, and filters within and between mip levels. */
#include "compiler/passes/images/image.h"

static wf_id to_real(wf_ir *ir, wf_id integer) {
    return wf_build(ir, SpvOpConvertSToF, wf_float_type(ir, 32), integer);
}

/* Takes a whole number. */
static wf_id to_integer(wf_ir *ir, wf_id real) {
    return wf_build(ir, SpvOpConvertFToS, wf_int_type(ir, 32), real);
}

static wf_id real_component(wf_ir *ir, wf_id vector, uint32_t n) {
    wf_id type = wf_float_type(ir, 32), value = wf_component(ir, vector, n);
    return wf_def(ir, value)->type == type ? value : wf_build(ir, SpvOpFConvert, type, value);
}

static wf_id times(wf_ir *ir, wf_id value, double factor) {
    return wf_binary(ir, SpvOpFMul, value, wf_image_real(ir, factor));
}

static wf_id plus(wf_ir *ir, wf_id value, double term) {
    return wf_binary(ir, SpvOpFAdd, value, wf_image_real(ir, term));
}

static wf_id negate_if(wf_ir *ir, wf_id condition, wf_id value) {
    wf_id negated = wf_build(ir, SpvOpFNegate, wf_float_type(ir, 32), value);
    return condition ? wf_select(ir, condition, negated, value) : negated;
}

static wf_id clamp_below(wf_ir *ir, wf_id at, wf_id end) {
    return wf_unsigned_min(ir, wf_image_math(ir, GLSLstd450SMax, at, wf_uint(ir, 0)),
                           wf_binary_by(ir, SpvOpISub, end, 1));
}

static wf_id mix(wf_ir *ir, wf_id low, wf_id high, wf_id weight) {
    wf_id rise = wf_binary(ir, SpvOpFSub, high, low);
    return wf_binary(ir, SpvOpFAdd, low, wf_binary(ir, SpvOpVectorTimesScalar, rise, weight));
}

/* ---- Cubes ---- */

/* The axis and the sign of one face. */
typedef struct face {
    wf_id on_z, on_y, negative; /* `on_y` counts only where `on_z` is false */
} face;

typedef struct vector {
    wf_id part[3];
} vector;

static vector read_vector(wf_ir *ir, wf_id value, uint32_t count) {
    vector read = {0};
    for (uint32_t n = 0; n < count; n++) {
        read.part[n] = real_component(ir, value, n);
    }
    return read;
}

static wf_id by_axis(wf_ir *ir, const face *on, wf_id x, wf_id y, wf_id z) {
    return wf_select(ir, on->on_z, z, wf_select(ir, on->on_y, y, x));
}

static face find_face(wf_ir *ir, vector direction) {
    const wf_id *v = direction.part;
    wf_id size[3];
    for (uint32_t n = 0; n < 3; n++) {
        size[n] = wf_image_math(ir, GLSLstd450FAbs, v[n], 0);
    }
    face found = {.on_z = wf_compare(ir, SpvOpFOrdGreaterThanEqual, size[2],
                                     wf_image_math(ir, GLSLstd450FMax, size[0], size[1])),
                  .on_y = wf_compare(ir, SpvOpFOrdGreaterThanEqual, size[1], size[0])};
    found.negative = wf_compare(ir, SpvOpFOrdLessThan, by_axis(ir, &found, v[0], v[1], v[2]),
                                wf_image_real(ir, 0));
    return found;
}

static wf_id face_number(wf_ir *ir, const face *on) {
    return wf_binary(ir, SpvOpIAdd, by_axis(ir, on, wf_uint(ir, 0), wf_uint(ir, 2), wf_uint(ir, 4)),
                     wf_select(ir, on->negative, wf_uint(ir, 1), wf_uint(ir, 0)));
}

/* From the cube's axes to a face's: along its rows, down its columns, and outwards. */
static vector onto_face(wf_ir *ir, const face *on, vector direction) {
    wf_id x = direction.part[0], y = direction.part[1], z = direction.part[2];
    wf_id signed_z = negate_if(ir, on->negative, z), down = negate_if(ir, 0, y);
    return (vector){{by_axis(ir, on, negate_if(ir, 0, signed_z), x, negate_if(ir, on->negative, x)),
                     by_axis(ir, on, down, signed_z, down),
                     negate_if(ir, on->negative, by_axis(ir, on, x, y, z))}};
}

static vector from_face(wf_ir *ir, const face *on, vector point) {
    wf_id s = point.part[0], t = point.part[1], out = negate_if(ir, on->negative, point.part[2]);
    wf_id signed_s = negate_if(ir, on->negative, s), up = negate_if(ir, 0, t);
    return (vector){
        {by_axis(ir, on, out, s, signed_s), by_axis(ir, on, up, out, up),
         by_axis(ir, on, negate_if(ir, 0, signed_s), negate_if(ir, on->negative, t), out)}};
}

/* Moves a texel that lies one step outside its face to the neighbouring face, and sets the face's
 * number. In units of half a texel, from the cube's centre, all the arithmetic is exact. */
static void cross_edge(const wf_image *of, const face *on, wf_id at[3]) {
    wf_ir *ir = of->ir;
    wf_id extent = to_real(ir, of->extent[0]);
    vector point = {{0, 0, extent}};
    for (uint32_t axis = 0; axis < 2; axis++) {
        point.part[axis] =
            wf_binary(ir, SpvOpFSub, plus(ir, times(ir, to_real(ir, at[axis]), 2), 1), extent);
    }
    vector direction = from_face(ir, on, point);
    face reached = find_face(ir, direction);
    point = onto_face(ir, &reached, direction);
    for (uint32_t axis = 0; axis < 2; axis++) {
        wf_id halves = to_integer(ir, wf_binary(ir, SpvOpFAdd, point.part[axis], extent));
        at[axis] =
            clamp_below(ir, wf_binary_by(ir, SpvOpShiftRightArithmetic, halves, 1), of->extent[0]);
    }
    at[2] = face_number(ir, &reached);
}

/* ---- Points ---- */

/* Where a sample is taken, in any level. */
typedef struct point {
    vector at;      /* within its layer */
    wf_id layer;    /* or the first face of its cube */
    bool in_texels; /* of level 0; else it runs from 0 to 1 */
    face face;
    vector direction, on_face;
} point;

static bool is_cube(const wf_image *of) {
    return of->resource->kind == WEFT_IMAGE_CUBE;
}

static point find_point(const wf_image *base) {
    wf_ir *ir = base->ir;
    wf_id given = base->args[WF_IMAGE_COORDINATE];
    uint32_t dimensions = base->resource->dimensions, count = dimensions + is_cube(base);
    point found = {.at = read_vector(ir, given, count),
                   .layer = wf_uint(ir, 0),
                   .in_texels = base->mode.in_texels && !is_cube(base)};
    if (base->resource->layered) {
        uint32_t faces = is_cube(base) ? 6 : 1;
        wf_id layer = wf_image_clamp(ir, real_component(ir, given, count), 0, 0x1p30);
        layer = to_integer(ir, wf_image_math(ir, GLSLstd450RoundEven, layer, 0));
        layer =
            clamp_below(ir, layer, wf_binary_by(ir, SpvOpUDiv, base->extent[dimensions], faces));
        found.layer = wf_binary_by(ir, SpvOpIMul, layer, faces);
    }
    if (is_cube(base)) {
        found.direction = found.at;
        found.face = find_face(ir, found.at);
        found.on_face = onto_face(ir, &found.face, found.at);
        for (uint32_t axis = 0; axis < 2; axis++) {
            wf_id slope = wf_binary(ir, SpvOpFDiv, found.on_face.part[axis], found.on_face.part[2]);
            found.at.part[axis] = wf_image_clamp(ir, plus(ir, times(ir, slope, 0.5), 0.5), 0, 1);
        }
    }
    return found;
}

/* ---- Within a level ---- */

/* Brings a coordinate into the image, unless that has a border. `near` says that it is at most one
 * texel outside. */
static wf_id wrap(wf_ir *ir, weft_address address, wf_id at, wf_id extent, bool near) {
    if (address == WEFT_ADDRESS_BORDER || address == WEFT_ADDRESS_CLAMP) {
        return address == WEFT_ADDRESS_BORDER ? at : clamp_below(ir, at, extent);
    }
    wf_id zero = wf_uint(ir, 0);
    wf_id negative = wf_compare(ir, SpvOpSLessThan, at, zero);
    wf_id period =
        address == WEFT_ADDRESS_MIRROR ? wf_binary(ir, SpvOpIAdd, extent, extent) : extent;
    wf_id last = wf_binary_by(ir, SpvOpISub, period, 1);
    if (near) {
        wf_id inside = wf_compare(ir, SpvOpULessThan, at, extent);
        return wf_select(ir, inside, at, wf_select(ir, negative, last, zero));
    }
    wf_id mirrored = wf_select(ir, negative, wf_build(ir, SpvOpNot, wf_int_type(ir, 32), at), at);
    wf_id rest = wf_binary(ir, SpvOpUMod, mirrored,
                           wf_image_math(ir, GLSLstd450UMax, period, wf_uint(ir, 1)));
    wf_id from_end = wf_binary(ir, SpvOpISub, last, rest);
    return address == WEFT_ADDRESS_MIRROR ? wf_unsigned_min(ir, rest, from_end)
                                          : wf_select(ir, negative, from_end, rest);
}

/* The texels around a point: by axis, two coordinates and the weight of the second. */
typedef struct footprint {
    const wf_image *level;
    const point *of;
    bool linear;
    wf_id at[3][2], weight[3];
} footprint;

static footprint find_footprint(const wf_image *base, const wf_image *level, const point *of,
                                bool linear) {
    wf_ir *ir = base->ir;
    wf_id offset = base->args[WF_IMAGE_OFFSET];
    weft_address address = base->mode.address;
    if (is_cube(base)) { /* cross_edge() takes the texels that are outside. */
        address = linear ? WEFT_ADDRESS_BORDER : WEFT_ADDRESS_CLAMP;
    }
    bool folds = address == WEFT_ADDRESS_REPEAT && !of->in_texels;
    footprint found = {.level = level, .of = of, .linear = linear};
    for (uint32_t axis = 0; axis < base->resource->dimensions; axis++) {
        wf_id u = of->at.part[axis], extent = level->extent[axis];
        u = folds ? wf_image_math(ir, GLSLstd450Fract, u, 0) : u;
        if (!of->in_texels) {
            u = wf_binary(ir, SpvOpFMul, u, to_real(ir, extent));
        } else if (extent != base->extent[axis]) {
            u = wf_binary(
                ir, SpvOpFMul, u,
                wf_binary(ir, SpvOpFDiv, to_real(ir, extent), to_real(ir, base->extent[axis])));
        }
        /* Within what an integer holds, with room for an offset. */
        u = wf_image_clamp(ir, linear ? plus(ir, u, -0.5) : u, -0x1p30, 0x1.8p30);
        wf_id below = wf_image_math(ir, GLSLstd450Floor, u, 0), first = to_integer(ir, below);
        first =
            offset ? wf_binary(ir, SpvOpIAdd, first, wf_image_integer(ir, offset, axis)) : first;
        found.weight[axis] = wf_binary(ir, SpvOpFSub, u, below);
        for (uint32_t step = 0; step < 2; step++) {
            found.at[axis][step] = wrap(ir, address, wf_binary_by(ir, SpvOpIAdd, first, step),
                                        extent, folds && !offset);
        }
    }
    return found;
}

/* Each bit of `corner` picks one of an axis's two coordinates. */
static wf_id load_corner(const footprint *around, uint32_t corner) {
    const wf_image *level = around->level;
    wf_ir *ir = level->ir;
    wf_id at[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        at[axis] = axis < level->resource->dimensions ? around->at[axis][corner >> axis & 1]
                                                      : around->of->layer;
    }
    if (is_cube(level)) {
        if (around->linear) {
            cross_edge(level, &around->of->face, at);
        } else {
            at[2] = face_number(ir, &around->of->face);
        }
        at[2] = wf_binary(ir, SpvOpIAdd, at[2], around->of->layer);
    }
    wf_texel texel = wf_locate_texel(level, at);
    return wf_load_texel(&texel);
}

static wf_id interpolate(const footprint *around, uint32_t axes, uint32_t corner) {
    if (!axes--) {
        return load_corner(around, corner);
    }
    wf_id low = interpolate(around, axes, corner);
    wf_id high = interpolate(around, axes, corner | 1U << axes);
    return mix(around->level->ir, low, high, around->weight[axes]);
}

static wf_id sample_level(const wf_image *base, const point *of, wf_id number) {
    const wf_texture_point in_texture = {is_cube(base) ? of->direction.part : of->at.part,
                                         of->in_texels, of->layer,
                                         number ? number : wf_uint(base->ir, 0)};
    wf_id sampled = wf_sample_texture(base, &in_texture);
    if (sampled) {
        return sampled;
    }
    bool linear = base->mode.filter == WEFT_FILTER_LINEAR;
    const wf_image level = number ? wf_image_at_level(base, number) : *base;
    footprint around = find_footprint(base, &level, of, linear);
    return interpolate(&around, linear ? base->resource->dimensions : 0, 0);
}

/* ---- Between levels ---- */

/* The square of a gradient's length, in texels of level 0. */
static wf_id squared_step(const wf_image *base, const point *of, wf_id gradient) {
    wf_ir *ir = base->ir;
    uint32_t dimensions = base->resource->dimensions;
    vector step = read_vector(ir, gradient, dimensions + is_cube(base));
    step = is_cube(base) ? onto_face(ir, &of->face, step) : step;
    wf_id sum = 0;
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        wf_id part = step.part[axis];
        if (is_cube(base)) { /* the derivative of find_point()'s quotient */
            wf_id out = of->on_face.part[2],
                  slope = wf_binary(ir, SpvOpFDiv, of->on_face.part[axis], out);
            part = wf_binary(ir, SpvOpFSub, part, wf_binary(ir, SpvOpFMul, slope, step.part[2]));
            part = wf_binary(ir, SpvOpFDiv, times(ir, part, 0.5), out);
        }
        part =
            of->in_texels ? part : wf_binary(ir, SpvOpFMul, part, to_real(ir, base->extent[axis]));
        part = wf_binary(ir, SpvOpFMul, part, part);
        sum = sum ? wf_binary(ir, SpvOpFAdd, sum, part) : part;
    }
    return sum;
}

static wf_id level_of_detail(const wf_image *base, const point *of) {
    wf_ir *ir = base->ir;
    if (base->args[WF_IMAGE_LEVEL]) {
        return real_component(ir, base->args[WF_IMAGE_LEVEL], 0);
    }
    wf_id longer =
        wf_image_math(ir, GLSLstd450NMax, squared_step(base, of, base->args[WF_IMAGE_DX]),
                      squared_step(base, of, base->args[WF_IMAGE_DY]));
    return times(ir, wf_image_math(ir, GLSLstd450Log2, wf_image_clamp(ir, longer, 1, 0x1p64), 0),
                 0.5);
}

static bool samples_first_level(const wf_image *base) {
    wf_id level = base->args[WF_IMAGE_LEVEL];
    bool is_zero = level && wf_is_constant(base->ir, level) && !wf_constant_bits(base->ir, level);
    return !base->mode.last_level || is_zero || !(level || base->args[WF_IMAGE_DX]);
}

wf_id wf_sample_image(const wf_image *base) {
    wf_ir *ir = base->ir;
    bool blends = base->mode.mip_filter == WEFT_FILTER_LINEAR && !samples_first_level(base);
    if (base->resource->integer && (base->mode.filter == WEFT_FILTER_LINEAR || blends)) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "an image of integers cannot be filtered linearly");
    }
    const point of = find_point(base);
    if (samples_first_level(base)) {
        return sample_level(base, &of, 0);
    }
    wf_id detail = wf_image_clamp(ir, level_of_detail(base, &of), 0, base->mode.last_level);
    if (!blends) { /* A tie takes the larger level, as in Vulkan. */
        return sample_level(
            base, &of,
            to_integer(ir, wf_image_math(ir, GLSLstd450Ceil, plus(ir, detail, -0.5), 0)));
    }
    wf_id below = wf_image_math(ir, GLSLstd450Floor, detail, 0), number = to_integer(ir, below);
    wf_id larger = sample_level(base, &of, number);
    wf_id smaller = sample_level(base, &of, wf_binary_by(ir, SpvOpIAdd, number, 1));
    return mix(ir, larger, smaller, wf_binary(ir, SpvOpFSub, detail, below));
}

wf_id wf_gather_image(const wf_image *base) {
    static const uint32_t corners[] = {2, 3, 1, 0};
    const point of = find_point(base);
    footprint around = find_footprint(base, base, &of, true);
    uint32_t channel = (uint32_t)wf_constant_bits(base->ir, base->args[WF_IMAGE_VALUE]);
    wf_id parts[4];
    for (uint32_t n = 0; n < 4; n++) {
        parts[n] = wf_extract(base->ir, load_corner(&around, corners[n]), channel);
    }
    return wf_construct(base->ir, 4, parts);
}
