#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
void main() {
    results[0] = misspelt_name;
}
