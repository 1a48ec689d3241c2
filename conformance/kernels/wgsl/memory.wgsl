// Layouts, bindings in several groups, atomics, and workgroup memory, which starts as zeros.
struct Item { position: vec3f, id: u32, @align(32) turn: mat2x2f, @size(12) tag: i32, last: u32 }
struct List { total: atomic<i32>, winners: atomic<u32>, items: array<Item> }
struct Settings { steps: array<vec4u, 2>, scale: mat3x3f }
struct Ids { @builtin(local_invocation_index) local: u32, @builtin(workgroup_id) group: vec3u }

@group(0) @binding(7) var<storage, read_write> list: List;
@group(2) @binding(0) var<uniform> settings: Settings;
@group(2) @binding(3) var<storage, read_write> sums: array<u32, 4>;
@group(1) @binding(0) var unused: texture_depth_2d;

var<workgroup> tile: array<u32, 8>;
var<workgroup> tally: atomic<u32>;
var<workgroup> lowest: atomic<i32>;

fn length_of(items: ptr<storage, array<Item>, read_write>) -> u32 { return arrayLength(items); }

@compute @workgroup_size(4, 2)
fn main(ids: Ids, @builtin(num_workgroups) groups: vec3u) {
    tile[ids.local] += ids.local + settings.steps[1].y;
    workgroupBarrier();
    atomicAdd(&tally, tile[7 - ids.local]);
    atomicMin(&lowest, 3 - i32(ids.local));
    atomicSub(&list.total, 1);
    loop {
        let old = atomicLoad(&list.winners);
        if atomicCompareExchangeWeak(&list.winners, old, old + 2).exchanged { break; }
    }
    let sum = workgroupUniformLoad(&tally);
    if ids.local == 0 {
        sums[ids.group.x] = sum * groups.x + length_of(&list.items);
        var item = list.items[ids.group.x];
        item.position = settings.scale * item.position;
        item.turn[1].x += 1;
        item.tag = atomicLoad(&lowest);
        item.last = item.id;
        list.items[ids.group.x] = item;
    }
}

@fragment
fn other_stage(@location(0) at: vec2f) -> @location(0) vec4f {
    if dpdx(at.x) < 0 { discard; }
    return vec4f();
}
