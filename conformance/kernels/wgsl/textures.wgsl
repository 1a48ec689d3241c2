// `picture` has 4 by 2 texels, whose values count from 0, and `layers` has three layers of one.
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var layers: texture_2d_array<i32>;
@group(0) @binding(3) var results: texture_storage_2d<r32float, read_write>;

fn sample(texture: texture_2d<f32>, by: sampler, at: vec2f) -> f32 {
    return textureSampleLevel(texture, by, at, 0).r;
}

@compute @workgroup_size(1)
fn main() {
    let size = textureDimensions(picture);
    let values = array(
        f32(size.x * 10 + size.y + 100 * textureNumLevels(picture) + 1000 * textureNumLayers(layers)),
        textureLoad(picture, vec2u(1, 1), 0).r,
        sample(picture, smoothly, vec2(0.5, 0.5)),
        textureSampleLevel(picture, smoothly, vec2(0.125, 0.25), 0, vec2(2, 1)).r,
        dot(textureGather(0, picture, smoothly, vec2(0.5, 0.5)), vec4(1000, 100, 10, 1)),
        textureSampleGrad(picture, smoothly, vec2(0.375, 0.25), vec2f(), vec2f()).r,
        textureSampleBaseClampToEdge(picture, smoothly, vec2(2, 2)).r,
        f32(textureLoad(layers, vec2(0), 2, 0).r) + textureLoad(results, vec2(7, 0)).r,
    );
    for (var n = 0u; n < textureDimensions(results).x; n++) {
        textureStore(results, vec2(n, 0), vec4(values[n]));
    }
}
