// Each invocation writes its built-in ids, at the place that its group and local ids give it.
#version 450

layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;

struct Ids {
    uvec3 global_id;
    uint local_index;
    uvec4 local_id, group_id, group_count, group_size;
};
layout(binding = 0) writeonly buffer Results { Ids results[]; };

uint flatten(uvec3 id, uvec3 size) {
    return id.x + size.x * (id.y + size.y * id.z);
}

void main() {
    uvec3 size = gl_WorkGroupSize;
    uint first = flatten(gl_WorkGroupID, gl_NumWorkGroups) * size.x * size.y * size.z;
    results[first + flatten(gl_LocalInvocationID, size)] =
        Ids(gl_GlobalInvocationID, gl_LocalInvocationIndex, uvec4(gl_LocalInvocationID, 0),
            uvec4(gl_WorkGroupID, 0), uvec4(gl_NumWorkGroups, 0), uvec4(size, 0));
}
