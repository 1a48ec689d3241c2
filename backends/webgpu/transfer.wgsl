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
    for (var part = 0u; part < 1024; part += 256) {
        let index = job.to / 4 + group.x * 1024 + part + lane;
        if (index * 4 < job.to + job.size) {
            write_word(index);
        }
    }
}
