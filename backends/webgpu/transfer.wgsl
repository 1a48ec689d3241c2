// Copies and fills. WebGPU itself copies only whole words between two buffers, and fills only with 0.
struct Job {
    to: u32,      // offsets in bytes
    source: u32,  // for a fill, the pattern
    size: u32,
    fills: u32,
}

@group(0) @binding(0) var<storage, read_write> to: array<u32>;
@group(0) @binding(1) var<storage, read_write> source: array<u32>;
var<push_constant> job: Job;

// The four bytes of the source that start at `at`.
fn word_at(at: u32) -> u32 {
    let low = source[at / 4];
    if (at % 4 == 0) {
        return low;
    }
    return (low >> (at % 4 * 8)) | (source[at / 4 + 1] << (32 - at % 4 * 8));
}

fn write_word(index: u32) {
    let first = index * 4 - job.to; // wraps before the start
    if (job.fills != 0) {
        to[index] = job.source;
    } else if (first < job.size && job.size - first >= 4) {
        to[index] = word_at(job.source + first);
    } else {
        var word = to[index];
        for (var byte = 0u; byte < 4; byte++) {
            let at = job.source + first + byte;
            if (first + byte < job.size) {
                word = insertBits(word, source[at / 4] >> (at % 4 * 8), byte * 8, 8);
            }
        }
        to[index] = word;
    }
}

// A group writes 1024 words.
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let start = job.to / 4 + group.x * 1024;
    let done = start * 4 - job.to;
    if (job.fills == 0 && (job.to | job.source) % 4 == 0 && done + 4096 <= job.size) {
        // The usual case. All the loads come first, as the two buffers may be one.
        let at = (job.source + done) / 4 + lane;
        let words = vec4(source[at], source[at + 256], source[at + 512], source[at + 768]);
        to[start + lane] = words.x;
        to[start + lane + 256] = words.y;
        to[start + lane + 512] = words.z;
        to[start + lane + 768] = words.w;
        return;
    }
    for (var index = start + lane; index < start + 1024; index += 256) {
        if (index * 4 < job.to + job.size) {
            write_word(index);
        }
    }
}
