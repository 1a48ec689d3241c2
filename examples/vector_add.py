import numpy as np

import weft

SOURCE = """
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
void main() { a[gl_GlobalInvocationID.x] += b[gl_GlobalInvocationID.x]; }
"""

add = weft.Kernel(weft.Device(), source=SOURCE)
x = np.array([1, 2, 3], np.float32)
add.threads(x.size, A=x, B=np.array([10, 20, 30], np.float32))
print(x)
