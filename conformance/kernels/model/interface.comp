// One of each thing that reflection lists, in several sets.
#version 450

layout(local_size_x = 2, local_size_y = 3) in;
layout(constant_id = 3) const int BIAS = -5;
layout(constant_id = 9) const float GAIN = 1.5;

struct Light { float power; uint kind; };

layout(set = 0, binding = 1) buffer OnlyRead { uint only_read[]; };
layout(set = 0, binding = 4) buffer Unused { uint unused[]; };
layout(set = 1, binding = 0) uniform Settings { uint level; } settings;
layout(set = 1, binding = 7) buffer Counter { uint counter; };
layout(set = 3, binding = 2) buffer OnlyWritten { float only_written[]; };
layout(push_constant) uniform Parameters {
    uint count;
    vec3 direction;
    Light light;
    int steps[2];
};

shared uint staged[6];

void main() {
    uint i = gl_LocalInvocationIndex;
    staged[i] = only_read[i];
    barrier();
    atomicAdd(counter, settings.level + count + light.kind);
    only_written[i] = float(int(staged[5 - i]) + BIAS + steps[1]) * GAIN + direction.z + light.power;
}
