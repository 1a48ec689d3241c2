// variant: WORDS=31
// variant: WORDS=63
// variant: WORDS=127
#version 450

layout(local_size_x = WORDS) in;

layout(binding = 0) writeonly buffer Results { uint results[]; };
layout(push_constant) uniform Parameters { uint words[WORDS]; uint last; };

void main() {
    results[gl_LocalInvocationID.x] = words[WORDS - 1 - gl_LocalInvocationID.x] + last;
}
