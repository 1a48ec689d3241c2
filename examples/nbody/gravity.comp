// Adds one time step of every body's pull to each body's velocity. A group brings the bodies into
// shared memory a tile at a time, so that each is loaded once a group and not once a thread.
#version 450

const uint TILE = 128;
layout(local_size_x = TILE) in;

layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; }; // position, and mass in w
layout(binding = 1) buffer Velocities { vec4 velocities[]; };
layout(push_constant) uniform Parameters { float time_step, softening; };

shared vec4 tile[TILE];

// Past the last body a load gives zero, which has no mass, and a store is dropped.
void main() {
    vec3 position = bodies[gl_GlobalInvocationID.x].xyz;
    vec3 pull = vec3(0);
    for (uint first = 0; first < bodies.length(); first += TILE) {
        tile[gl_LocalInvocationID.x] = bodies[first + gl_LocalInvocationID.x];
        barrier();
        for (uint i = 0; i < TILE; i++) {
            vec3 to = tile[i].xyz - position;
            float nearness = inversesqrt(dot(to, to) + softening * softening);
            pull += to * (tile[i].w * nearness * nearness * nearness);
        }
        barrier();
    }
    velocities[gl_GlobalInvocationID.x].xyz += pull * time_step;
}
