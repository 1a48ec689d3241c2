// Halves, and wgpu's integers of 64 bits.
enable f16;

@compute @workgroup_size(1)
fn main() {
    let h = f16(F(1.5));
    check(h * 2 + 0.25h == 3.25 && dot(vec2(h), vec2h(2, 4)) == 9 && max(h, 2) == 2 && floor(h) == 1);
    check(i32(-h) == -1 && u32(-h) == 0 && f32(f16(I(2049))) < 2051 && (mat2x2h(1, 2, 3, 4) * vec2(h)).y == 9);
    check(bitcast<u32>(vec2(h, -2)) == 0xC0003E00 && bitcast<vec2h>(U(0xC0003E00)).y == -2);
    let wide = i64(I(-3)) << U(40);
    check(wide / 2 == -0x18000000000li && i32(wide >> 40) == -3 && u64(U(0xFFFFFFFF)) + 1lu == 1 << 32);
}

@group(0) @binding(0) var<storage, read_write> results: array<u32>;
@group(0) @binding(1) var<uniform> zero: u32;
var<private> checked = 0;

fn check(passed: bool) {
    results[checked] = u32(passed);
    checked++;
}

// These hide a number from the compiler.
fn U(x: u32) -> u32 { return x + zero; }
fn I(x: i32) -> i32 { return x + i32(zero); }
fn F(x: f32) -> f32 { return x + f32(zero); }
