// Overrides take the ids 0, 2, 3, 4 and 5, around the one that names its own.
override width = 4u;
@id(1) override gain: f32 = 1.5;
override doubled = max(width, 2) * 2;
override negated = false;
override start: i32 = 7;
override offset = gain * 2;

@group(0) @binding(0) var<storage, read_write> results: array<f32>;
var<workgroup> tile: array<f32, doubled + 1>;
var<private> first = f32(start) + offset;

@compute @workgroup_size(doubled / 2)
fn main(@builtin(local_invocation_index) n: u32) {
    tile[doubled - n] = first + f32(n) * gain;
    workgroupBarrier();
    results[n] = select(1.0, -1.0, negated) * tile[doubled - n];
}
