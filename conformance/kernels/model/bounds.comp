// Each invocation reaches the element that `indices` names, in the way that `mode` selects.
#version 450

layout(local_size_x = 32) in;

struct Row { uint head; uint cells[3]; };

layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) writeonly buffer Loaded { uvec4 loaded[]; };
layout(binding = 2) buffer Words { uint words[]; };
layout(binding = 2) buffer Vectors { uvec4 vectors[]; };
layout(binding = 2) buffer Rows { Row rows[]; };
layout(binding = 2) buffer Tail { uvec4 header; uint tail[]; };
layout(binding = 2) buffer Fixed { uint fixed_words[16]; uint far_word; };
layout(binding = 3) uniform Table { uvec4 table[64]; };
layout(push_constant) uniform Parameters { uint mode; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint at = indices[i];
    uvec4 value = uvec4(0);
    switch (mode) {
    case 0: value.x = words[at]; break;
    case 1: value.x = words[int(at)]; break;
    case 2: value = vectors[at]; break;
    case 3: {
        Row row = rows[at];
        value = uvec4(row.head, row.cells[0], row.cells[1], row.cells[2]);
        break;
    }
    case 4: value.x = rows[at].cells[1]; break;
    case 5: value.x = tail[at]; break;
    case 6: value.x = far_word; break;
    case 7: value = table[at]; break;
    case 8: words[at] = ~at; break;
    case 9: words[int(at)] = ~at; break;
    case 10: vectors[at] = uvec4(~at); break;
    case 11: rows[at] = Row(~at, uint[](~at, ~at, ~at)); break;
    case 12: rows[at].cells[1] = ~at; break;
    case 13: tail[at] = ~at; break;
    case 14: value.x = atomicExchange(words[at], ~at); break;
    case 15: value = uvec4(words.length(), vectors.length(), rows.length(), tail.length()); break;
    }
    loaded[i] = value;
}
