// As layout.glsl, in the scalar block layout, where vectors lie off their own size.
uint two = INDEX % 2, three = INDEX / 2 % 3, other = INDEX / 6 % 3;

EXACT(weigh(stored.four), 1 + 3 * 2 + 5 * 3 + 7 * 4);
EXACT(stored.threes[three][other], 5 + 3 * three + other);
EXACT((stored.matrix * vec3(0, 1, 0))[three], 17 + three);
EXACT(stored.by_rows[two][three], 23 + 2 * three + two);
EXACT(part(stored.items[three], other), 30 + 7 * three + other + 1000 * (35 + 7 * three));
EXACT(weigh(stored.rest[three]), 16 * (50 + 4 * three) + 34);
EXACT(stored.rest.length(), (768 - 50) >> 2);
EXACT(weigh(settings.four), 1 + 3 * 2 + 5 * 3 + 7 * 4);
EXACT(settings.threes[three][other], 5 + 3 * three + other);
EXACT(part(settings.items[three], other), 30 + 7 * three + other + 1000 * (35 + 7 * three));
