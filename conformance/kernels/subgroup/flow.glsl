// See ballot.glsl and flow_functions.glsl.
EXACT(in_either_branch(x), ALL(0, s + 1 + (v % 2 == x % 2) * (v >> x % 2)));
EXACT(in_nested_branches(x), x % 4 ? ALL(0, v % 4 ? s + 1 + (x % 3 + v % 3 == 0) * v : s) : 0);
EXACT(after_early_return(x), x % 3 ? ALL(0, v % 3 ? s + v : s) : 0);
EXACT(in_switch(x), ALL(0, v % 3 != x % 3 ? s : v % 3 == 0 ? s + v : v % 3 == 1 ? s + 1 : MAX(s, v)));
EXACT(in_and_after_loop(x), ALL(0, s + 1000 + MIN(v % 5, x % 5)));
EXACT(past_break_and_continue(x), ALL(0, s + __builtin_popcountl(rounds_done(v) & rounds_done(x))));
EXACT(two_ways_out_of_one_branch(x), ALL(0, s + 1 + (x % 3 && v % 3)));
EXACT(by_rounds_taken(x), x % 3 == 1 ? ALL(0, v % 3 == 1 ? s + v : s) : 0);
EXACT(by_flag(x), x % 2 ? ALL(0, s + v % 2 * v) : 0);
EXACT(by_earlier_result(x), x % 2 ? ALL(0, s + v % 2 * v) : 0);
EXACT(by_index(x), THREAD(LANE) / 16 % 2 ? ALL(0, s + THREAD(l) / 16 % 2 * v) : row->index / 16 == 2 ? ALL(0, s + (THREAD(l) / 16 == 2)) : 0);
EXACT(through_shared_memory(x), AT(ALL(99, MIN(s, l))));
EXACT(one_key_at_a_time(x), ALL(0, v % 5 == x % 5 ? s + v : s));
