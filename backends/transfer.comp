#version 450
// Copies or fills a range of bytes, where a driver's own command is slow or missing. A group writes
// one tile of the target, and each invocation four of its words.
layout(local_size_x = 128, local_size_x_id = 0) in;
// WebGPU can declare a binding as only one type, and a vector accessed as four words is slow.
layout(constant_id = 1) const bool has_vectors = true;
layout(binding = 0) buffer ToWords { uint to_words[]; };
layout(binding = 0) writeonly buffer ToVectors { uvec4 to_vectors[]; };
layout(binding = 1) readonly buffer FromWords { uint from_words[]; };
layout(binding = 1) readonly buffer FromVectors { uvec4 from_vectors[]; };

layout(push_constant) uniform Range {
    int to;   // The offsets into the bindings and the size are in bytes.
    int from; // It is negative for a fill.
    int size;
    uint pattern;
};

// Loads four words of the source. Indices are clamped to the range, so no load needs a branch and
// all four can be in flight together.
uvec4 gather(ivec4 indices) {
    ivec4 at = clamp(indices, from >> 2, (from + size - 1) >> 2);
    return uvec4(from_words[at.x], from_words[at.y], from_words[at.z], from_words[at.w]);
}

// Stores the bytes of a word that lie in the range, and keeps the others.
void store(int index, uint word) {
    int before = to - 4 * index;
    int after = 4 * index + 4 - (to + size);
    if (before <= 0 && after <= 0) {
        to_words[index] = word;
    } else if (before < 4 && after < 4) {
        uint mask = (~0u << 8 * max(before, 0)) & (~0u >> 8 * max(after, 0));
        to_words[index] = (word & mask) | (to_words[index] & ~mask);
    }
}

void main() {
    int threads = int(gl_WorkGroupSize.x);
    int lane = int(gl_LocalInvocationID.x);
    int tile = 16 * threads * int(gl_WorkGroupID.x);
    bool fills = from < 0;
    int distance = fills ? 0 : from - to;

    bool whole = tile >= to && tile + 16 * threads <= to + size;
    if (has_vectors && whole && (distance & 15) == 0) {
        int index = (tile >> 4) + lane;
        if (fills) {
            to_vectors[index] = uvec4(pattern);
        } else {
            to_vectors[index] = from_vectors[index + (distance >> 4)];
        }
        return;
    }

    ivec4 indices = (tile >> 2) + lane + threads * ivec4(0, 1, 2, 3);
    uvec4 words = uvec4(pattern);
    if (!fills) {
        words = gather(indices + (distance >> 2));
    }
    int shift = 8 * (distance & 3);
    if (shift != 0) {
        words = words >> shift | gather(indices + (distance >> 2) + 1) << (32 - shift);
    }
    store(indices.x, words.x);
    store(indices.y, words.y);
    store(indices.z, words.z);
    store(indices.w, words.w);
}
