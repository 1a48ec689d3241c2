// Draws the Mandelbrot set as text: lines of 64 characters, four to each invocation.
#version 450
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Picture { uint text[]; };
layout(push_constant) uniform Settings { uint steps; };

const uint COLUMNS = 64, NEWLINE = 10;
const uint SHADES[] = {32, 46, 58, 45, 61, 43, 42, 35}; // " .:-=+*#"

uint shade(vec2 c) {
    vec2 z = vec2(0);
    for (uint i = 0; i < steps; i++) {
        z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        if (dot(z, z) > 4) {
            return SHADES[min(i / 3, 6)];
        }
    }
    return SHADES[7];
}

void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    vec2 size = vec2(COLUMNS, gl_NumWorkGroups.y * gl_WorkGroupSize.y);
    uint word = 0;
    for (uint i = 0; i < 4; i++) {
        uint column = id.x * 4 + i;
        vec2 c = (vec2(column, id.y) + 0.5) / size * vec2(2.8, 2.2) - vec2(2.1, 1.1);
        word |= (column == COLUMNS - 1 ? NEWLINE : shade(c)) << 8 * i;
    }
    text[id.y * COLUMNS / 4 + id.x] = word;
}
