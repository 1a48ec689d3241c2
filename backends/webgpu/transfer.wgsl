// WebGPU copies only whole words between two buffers, and fills only with zeros. This does the rest.
struct Job {
    to: u32,      // offsets in bytes
    source: u32,  // for a fill, the pattern
    size: u32,
    fills: u32,
}

@group(0) @binding(0) var<storage, read_write> to: array<u32>;
@group(0) @binding(1) var<storage, read_write> source: array<u32>;
var<push_constant> job: Job;

// One invocation for each word that is written.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = job.to / 4 + id.x;
    if (index * 4 >= job.to + job.size) {
        return;
    }
    if (job.fills != 0) {
        to[index] = job.source;
        return;
    }
    var word = to[index];
    for (var byte = 0u; byte < 4; byte++) {
        let position = index * 4 + byte - job.to; // wraps for bytes before the start
        if (position < job.size) {
            let at = job.source + position;
            word = insertBits(word, source[at / 4] >> (at % 4 * 8), byte * 8, 8);
        }
    }
    to[index] = word;
}
