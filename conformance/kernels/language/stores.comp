// Stores whole values of types with padding, which must stay as it was.
#version 450

layout(local_size_x = 1) in;

struct Pair { float x; vec2 y; };

layout(binding = 0, std140) readonly buffer From {
    layout(row_major) mat2x3 matrix;
    Pair pairs[2];
    float list[3];
} from;

layout(binding = 1, std430) writeonly buffer Tight {
    vec3 three;
    layout(offset = 16) mat2x3 by_columns;
    Pair pairs[2];
    float list[3];
    bool flag;
    vec4 parts;
} tight;

layout(binding = 2, std140) writeonly buffer Loose {
    layout(row_major) mat2x3 by_rows;
    layout(row_major) mat2 one_column;
    float list[3];
} loose;

void main() {
    tight.three = from.matrix[1];
    tight.by_columns = from.matrix;
    tight.pairs = from.pairs;
    tight.list = from.list;
    tight.flag = from.list[0] > 0;
    tight.parts.wy = from.pairs[0].y;
    loose.by_rows = from.matrix;
    loose.one_column[1] = from.pairs[1].y;
    loose.list = from.list;
}
