// Sixteen bindings. The first gets a sum in which each of the others has its own weight.
#version 450

layout(local_size_x = 1) in;

#define EACH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DECLARE(n) layout(binding = n) readonly buffer Term##n { uint term##n; };
#define ADD(n) +n * term##n

layout(binding = 0) writeonly buffer Sum { uint sum; };
EACH(DECLARE)

void main() {
    sum = 0 EACH(ADD);
}
