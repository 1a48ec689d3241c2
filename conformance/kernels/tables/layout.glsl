// Each word of the buffer holds its own index, so the references are offsets in words.
uint two = INDEX % 2, other = INDEX / 2 % 2, three = INDEX / 4 % 3;

EXACT(tight.two[two], 2 + two);
EXACT(part(tight.three, three), 4 + three);
EXACT(tight.after_three, 7);
EXACT(tight.floats[three], 8 + three);
EXACT(part(tight.floats, three), 8 + three);
EXACT(tight.twos[two][other], 12 + 2 * two + other);
EXACT(tight.threes[two][three], 16 + 4 * two + three);
EXACT(tight.square[two][other], 24 + 2 * two + other);
EXACT(part(tight.tall, two, three), 28 + 4 * two + three);
EXACT(tight.by_rows[two][three], 36 + 2 * three + two);
EXACT(part(tight.by_rows, two, three), 36 + 2 * three + two);
EXACT(part(tight.by_rows[two], three), 36 + 2 * three + two);
EXACT(tight.many_by_rows[two][three][other], 44 + 12 * two + 4 * other + three);
EXACT(tight.nest.pairs[two].x, 72 + 4 * two);
EXACT(part(tight.nest, two, other), 74 + 4 * two + other + 1000 * 80);
EXACT(tight.grid[two][three], 84 + 3 * two + three);
EXACT(tight.flag, 1);
EXACT(tight.placed.wzyx[three], 259 - three);

EXACT(loose.floats[three], 8 + 4 * three);
EXACT(loose.twos[two][other], 20 + 4 * two + other);
EXACT(loose.square[two][other], 36 + 4 * two + other);
EXACT(part(loose.by_rows, two, three), 52 + 4 * three + two);
EXACT(part(loose.nest, two, other), 94 + 4 * two + other + 1000 * 100);
EXACT(loose.grid[two][three], 104 + 12 * two + 4 * three);

EXACT(settings.two[two], 2 + two);
EXACT(part(settings.three, three), 4 + three);
EXACT(settings.after_three, 7);
EXACT(settings.floats[three], 8 + 4 * three);
EXACT(part(settings.floats, three), 8 + 4 * three);
EXACT(settings.twos[two][other], 20 + 4 * two + other);
EXACT(settings.threes[two][three], 28 + 4 * two + three);
EXACT(settings.square[two][other], 36 + 4 * two + other);
EXACT(part(settings.tall, two, three), 44 + 4 * two + three);
EXACT(settings.by_rows[two][three], 52 + 4 * three + two);
EXACT(part(settings.by_rows, two, three), 52 + 4 * three + two);
EXACT(part(settings.by_rows[two], three), 52 + 4 * three + two);
EXACT(settings.many_by_rows[two][three][other], 64 + 12 * two + 4 * other + three);
EXACT(settings.nest.pairs[two].x, 92 + 4 * two);
EXACT(part(settings.nest, two, other), 94 + 4 * two + other + 1000 * 100);
EXACT(settings.grid[two][three], 104 + 12 * two + 4 * three);
EXACT(settings.flag, 1);
EXACT(settings.placed.wzyx[three], 259 - three);

EXACT(tight.rest[three].pairs[two].y[other], 266 + 16 * three + 4 * two + other);
EXACT(tight.rest.length(), (768 - 260) >> 4);
