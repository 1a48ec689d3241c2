V a = OPERAND(0), b = OPERAND(1);

EXACT(branches(a, b), branches(a, b));
EXACT(break_and_continue(a, b), break_and_continue(a, b));
EXACT(do_while(a, b), do_while(a, b));
EXACT(return_from_nested_loops(a, b), return_from_nested_loops(a, b));
EXACT(switch_with_fallthrough(a, b), switch_with_fallthrough(a, b));
EXACT(switch_in_loop(a, b), switch_in_loop(a, b));
EXACT(swap_in_loop(a, b), swap_in_loop(a, b));
EXACT(previous_value(a, b), previous_value(a, b));
EXACT(short_circuits(a, b), short_circuits(a, b));
EXACT(sorted_array(a, b), sorted_array(a, b));
EXACT(calls_in_loop(a, b), calls_in_loop(a, b));
