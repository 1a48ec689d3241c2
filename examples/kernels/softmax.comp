// y = softmax(x) along each row of `columns` values. Dispatch one group for each row.
#version 450

const uint GROUP = 256;
layout(local_size_x = GROUP) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Parameters { uint columns; };

const float LOWEST = -3.402823466e38;

shared float tree[GROUP];

// Gives every thread the group's maximum or sum of `value`.
float across_group(float value, bool maximum) {
    uint thread = gl_LocalInvocationID.x;
    barrier(); // the previous call's result has been read
    tree[thread] = value;
    barrier();
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        if (thread < width) {
            float other = tree[thread + width];
            tree[thread] = maximum ? max(tree[thread], other) : tree[thread] + other;
        }
        barrier();
    }
    return tree[0];
}

void main() {
    uint first = gl_WorkGroupID.x * columns + gl_LocalInvocationID.x;
    uint end = (gl_WorkGroupID.x + 1) * columns;

    // Subtracting the largest value keeps exp() from overflowing.
    float largest = LOWEST;
    for (uint i = first; i < end; i += GROUP) {
        largest = max(largest, x[i]);
    }
    largest = across_group(largest, true);

    float total = 0.0;
    for (uint i = first; i < end; i += GROUP) {
        total += exp(x[i] - largest);
    }
    total = across_group(total, false);

    for (uint i = first; i < end; i += GROUP) {
        y[i] = exp(x[i] - largest) / total;
    }
}
