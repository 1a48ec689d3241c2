// Images and samplers. `plane` has 4 x 2 texels that count from 0, and `layers` six of 2 x 2.
const sampler_t mirrored = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

float fetch(read_only image2d_t from, sampler_t how, int x) {
    return read_imagef(from, how, (int2)(x, 1)).x;
}

kernel void look_up(global float *out, read_only image2d_t plane, sampler_t given, float shift,
                    read_only image1d_buffer_t pairs, read_only image2d_array_t layers,
                    read_only image3d_t unused, write_only image2d_t target) {
    const sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    *out++ = read_imagef(plane, given, (float2)(1.5f + shift, 0.5f)).x;
    *out++ = read_imagef(plane, mirrored, (float2)(1.3f, 0.75f)).x;
    *out++ = fetch(plane, bordered, 3);
    *out++ = fetch(plane, bordered, 4);
    *out++ = fetch(plane, given, 4);
    *out++ = read_imagei(pairs, 1).y;
    *out++ = read_imagef(layers, bordered, (int4)(1, 0, 3, 0)).x;
    *out++ = get_image_array_size(layers);
    *out++ = 10 * get_image_width(plane) + get_image_height(plane);
    *out++ = get_image_dim(target).y;
    write_imagef(target, (int2)(1, 0), (float4)(0, 0.2f, 1, 7));
}
