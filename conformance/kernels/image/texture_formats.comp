// Samples seven images at each point. The results follow the points.
#version 450

layout(local_size_x = 64) in;

layout(binding = 0) uniform sampler2D a;
layout(binding = 1) uniform sampler2D b;
layout(binding = 2) uniform sampler2D c;
layout(binding = 3) uniform sampler2D d;
layout(binding = 4) uniform sampler2D e;
layout(binding = 5) uniform sampler2D f;
layout(binding = 6) uniform sampler2D g;
layout(binding = 7) buffer Rows { vec4 rows[][8]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 at = rows[i][0].xy;
    rows[i][1] = texture(a, at);
    rows[i][2] = texture(b, at);
    rows[i][3] = texture(c, at);
    rows[i][4] = texture(d, at);
    rows[i][5] = texture(e, at);
    rows[i][6] = texture(f, at);
    rows[i][7] = texture(g, at);
}
