// Turns queries and keys by their position (RoPE), and stores them and the values as f16: queries
// for attention, keys and values in the cache. An invocation takes four elements of one token.
#version 450

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint HEADS = 1;
layout(constant_id = 1) const uint KEY_HEADS = 1;
layout(constant_id = 2) const uint HEAD_QUADS = 1;

layout(binding = 0) readonly buffer Input { uint key_count; }; // with this pass's tokens
layout(binding = 1) readonly buffer Projected { vec4 projected[]; };
layout(binding = 2) readonly buffer Turns { uvec2 turns[]; }; // from one position to the next
layout(binding = 3) writeonly buffer Queries { uvec2 queries[]; };
layout(binding = 4) writeonly buffer Keys { uvec2 keys[]; };
layout(binding = 5) writeonly buffer Values { uvec2 values[]; };
layout(push_constant) uniform Parameters { uint token_count, context; };

void main() {
    const uint all_heads = HEADS + 2 * KEY_HEADS;
    uint head = gl_GlobalInvocationID.x / HEAD_QUADS, quad = gl_GlobalInvocationID.x % HEAD_QUADS;
    uint token = gl_GlobalInvocationID.y;
    uint position = key_count - token_count + token;
    vec4 x = projected[(token * all_heads + head) * HEAD_QUADS + quad];
    uvec2 turn = turns[quad];
    if (head < HEADS + KEY_HEADS) {
        // A whole turn is 2^32, so the product wraps to an angle that is precise at any position.
        vec2 angles = vec2(ivec2(position * turn)) * (3.14159265 / 2147483648.0);
        x = x * cos(angles).xxyy + x.yxwz * sin(angles).xxyy * vec4(-1, 1, -1, 1);
    }
    uvec2 halves = uvec2(packHalf2x16(x.xy), packHalf2x16(x.zw));
    uint place = ((head - HEADS) % KEY_HEADS * context + position) * HEAD_QUADS + quad;
    if (head < HEADS) {
        queries[(token * HEADS + head) * HEAD_QUADS + quad] = halves;
    } else if (head < HEADS + KEY_HEADS && position < context) {
        keys[place] = halves;
    } else if (head < all_heads && position < context) {
        values[place] = halves;
    }
}
