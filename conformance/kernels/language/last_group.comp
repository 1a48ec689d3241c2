// Each group publishes a value and takes a ticket. The one with the last ticket adds them all up.
// variant: COHERENT
// variant: MEMORY_MODEL
#version 450
#ifdef MEMORY_MODEL
#pragma use_vulkan_memory_model
#endif
#extension GL_KHR_memory_scope_semantics : require

layout(local_size_x = 32) in;

layout(binding = 0) buffer State { uint tickets; uint total; uint stored; };
#ifdef MEMORY_MODEL
layout(binding = 1) nonprivate buffer Parts { uint parts[]; };
#else
layout(binding = 1) coherent volatile buffer Parts { uint parts[]; };
#endif

shared bool last;

void main() {
    uint group = gl_WorkGroupID.x;
    if (gl_LocalInvocationID.x == 0) {
        parts[group] += group * group;
#ifdef MEMORY_MODEL
        uint ticket = atomicAdd(tickets, 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
                                gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
#else
        memoryBarrierBuffer();
        uint ticket = atomicAdd(tickets, 1);
        memoryBarrierBuffer();
#endif
        last = ticket == gl_NumWorkGroups.x - 1;
    }
#ifdef MEMORY_MODEL
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
#else
    barrier();
#endif
    if (last) {
        uint sum = 0;
        for (uint i = gl_LocalInvocationID.x; i < gl_NumWorkGroups.x; i += 32) {
            sum += parts[i];
        }
        atomicAdd(total, sum, gl_ScopeWorkgroup, 0, 0);
        atomicStore(stored, atomicLoad(tickets, gl_ScopeWorkgroup, 0, 0), gl_ScopeWorkgroup, 0, 0);
    }
}
