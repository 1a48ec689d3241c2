// The five-point Laplacian, negated, of a strip of rows. The input has a row more above and below.
#version 450

layout(local_size_x = 32, local_size_y = 4) in;

layout(binding = 0) readonly buffer Input { double u[]; };
layout(binding = 1) writeonly buffer Output { double result[]; };
layout(push_constant) uniform Parameters { uint width; };

// Stores below the last row fall outside the output, and are dropped.
void main() {
    uint x = gl_GlobalInvocationID.x;
    uint i = (gl_GlobalInvocationID.y + 1) * width + x;
    if (x < width) {
        double left = x > 0 ? u[i - 1] : 0;
        double right = x + 1 < width ? u[i + 1] : 0;
        result[i - width] = 4 * u[i] - left - right - u[i - width] - u[i + width];
    }
}
