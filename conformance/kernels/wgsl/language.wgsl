// Declarations, control flow, pointers, and the results that only WGSL defines.
diagnostic(off, derivative_uniformity);
requires pointer_composite_access, unrestricted_pointer_parameters;

alias Pair = array<vec2<i32>, COUNT>; // before its constant
const COUNT = HUGE >> 39;
const HUGE = 1 << 40; /* abstract /* and nested */ */
const TABLE = array(1, 1, 2, 3, 5);
const_assert HUGE * 1024 / HUGE == 1024 && 1 / 2.0 == 0.5 && !(false && 1 / 0 == 1);

struct Tree { leaves: Pair, weight: f32, }
var<private> tree = Tree(Pair(vec2(1, 2), vec2(3, 4)), 0.5);
var<private> größe: i32;

fn next() -> i32 {
    größe++;
    return größe;
}

fn swap(a: ptr<function, i32>, b: ptr<function, i32>) {
    let old = *a;
    *a = *b;
    *b = old;
}

fn sorted(given: array<i32, 4>) -> array<i32, 4> {
    var a = given;
    for (var i = 1; i < 4; i++) {
        for (var j = i; j > 0 && a[j - 1] > a[j]; j--) {
            var held = a[j];
            swap(&a[j - 1], &held);
            a[j] = held;
        }
    }
    return a;
}

fn double(leaf: ptr<private, vec2i>) { leaf.y *= 2; }
fn grow(whole: ptr<private, Tree>, n: i32) -> i32 {
    double(&whole.leaves[n]);
    return (*whole).leaves[n].y;
}

fn classify(n: i32) -> i32 {
    switch n {
        case 1, 2, { return 10; }
        case -3, default: { if n > 5 { break; } else if n < 0 { return 20; } else { return 30; } }
        case COUNT * 2 {}
    }
    return 40;
    return 50;
}

fn odd_sum(limit: i32) -> i32 {
    var sum = 0;
    var n = 0;
    loop {
        let step = 1;
        switch n % 2 { case 0 { continue; } default {} }
        var fresh: i32;
        fresh += n;
        sum += fresh;
        continuing {
            n += step;
            break if n > limit;
        }
    }
    return sum;
}

fn root(square: u32) -> u32 {
    var n = 0u;
    loop {
        while true { if n * n >= square { return n; } break; }
        n++;
    }
}

fn shadowed(sin: i32) -> i32 {
    let max = sin + 1;
    { let max = max * 2; { var f32 = max; f32 <<= 1; return f32; } }
}

@compute @workgroup_size(1)
fn main() {
    check(I(7) / I(0) == 7 && I(7) % I(0) == 0 && U(7) / U(0) == 7 && U(7) % U(0) == 0);
    check(I(-2147483648) / I(-1) == -2147483648 && I(-2147483648) % I(-1) == 0 && I(-2147483648) / -1 < 0);
    check(all(vec2(I(7), -9) / vec2(I(0), 2) == vec2(7, -4)) && all(vec2(I(7), -9) % I(-4) == vec2(3, -1)));
    check(U(1) << U(33) == 2 && I(-8) >> U(65) == -4 && all(vec2(8u) >> vec2(U(32), 1) == vec2(8, 4)));
    check(extractBits(U(0xF0000000), U(28), U(9)) == 15 && extractBits(I(-1), U(40), U(2)) == 0);
    check(insertBits(U(0), U(0xFF), U(28), U(9)) == 0xF0000000 && insertBits(U(5), U(2), U(33), U(4)) == 5);
    check(TABLE[I(4)] == 5 && f32(TABLE[3]) / 2 == 1.5 && tree.weight == 0.5);
    check(next() - next() == -1 && (I(1) == 1 || next() == 0) && !(I(1) == 0 && next() == 0) && größe == 2);
    var counts = array<i32, 4>();
    counts[next()] += 5;
    _ = next();
    check(counts[3] == 5 && größe == 4);
    let order = sorted(array(I(3), -1, 7, 2));
    check(order[0] == -1 && order[1] == 2 && order[I(2)] == 3 && order[3] == 7);
    check(grow(&tree, I(1)) == 8 && grow(&tree, 0) == 4 && tree.leaves[1].x == 3);
    check(classify(I(2)) == 10 && classify(I(-3)) == 20 && classify(I(3)) == 30 && classify(I(9)) == 40 && classify(I(4)) == 40);
    check(odd_sum(I(7)) == 16 && root(U(50)) == 8 && shadowed(I(2)) == 12);
    var m = mat2x2f();
    let column = &m[I(1)];
    column[I(0)] = 3;
    m *= 2;
    check(m[1].x == 6 && m[0].x == 0 && (I(1) < 2) == (3 > I(2)));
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
