#version 450
layout(local_size_x = 1) in;
layout(binding = 0, r32f) uniform imageCube picture;
void main() {
    imageStore(picture, ivec3(0), vec4(1));
}
