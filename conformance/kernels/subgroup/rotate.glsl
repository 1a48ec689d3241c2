// See shuffle.glsl.
EXACT(rotate(3u, x, 1u), AT((LANE + 1) % SIZE));
EXACT(rotate(3u, x, SIZE - 1), AT((LANE + SIZE - 1) % SIZE));
EXACT(rotate(3u, vec2(1, x % 100), SIZE / 2).y, AT((LANE + SIZE / 2) % SIZE) % 100);
