// Each of these shows, by a sum, which invocations are together at some place in its flow.
uint in_either_branch(uint x) {
    uint sum;
    if (x % 2 == 0) {
        sum = subgroupAdd(x);
    } else {
        sum = subgroupAdd(x >> 1);
    }
    return sum + subgroupAdd(1);
}

uint in_nested_branches(uint x) {
    uint sum = 0;
    if (x % 4 != 0) {
        if (x % 3 == 0) {
            sum = subgroupAdd(x);
        }
        sum += subgroupAdd(1);
    }
    return sum;
}

uint after_early_return(uint x) {
    if (x % 3 == 0) {
        return 0;
    }
    return subgroupAdd(x);
}

uint in_switch(uint x) {
    switch (x % 3) {
    case 0: return subgroupAdd(x);
    case 1: return subgroupAdd(1);
    default: return subgroupMax(x);
    }
}

uint in_and_after_loop(uint x) {
    uint sum = 0;
    for (uint i = 0; i < x % 5; i++) {
        sum += subgroupAdd(1);
    }
    return sum + 1000 * subgroupAdd(1);
}

uint past_break_and_continue(uint x) {
    uint sum = 0;
    for (uint i = 0; i < 4; i++) {
        if ((x >> i) % 2 == 0) {
            continue;
        }
        if (i > (x >> 8) % 4) {
            break;
        }
        sum += subgroupAdd(1);
    }
    return sum;
}

uint two_ways_out_of_one_branch(uint x) {
    uint sum = 0;
    for (uint i = 0; i < 2; i++) {
        sum += subgroupAdd(1);
        if (x % 3 != 2) {
            if (x % 3 == 0) {
                break;
            }
            continue;
        }
    }
    return sum;
}

// Each round serves the invocations with the lowest key that is left.
uint one_key_at_a_time(uint x) {
    uint sum = 0;
    for (bool served = false; !served;) {
        if (subgroupMin(x % 5) == x % 5) {
            sum = subgroupAdd(x);
            served = true;
        }
    }
    return sum;
}

// The conditions of the next four are made of constants or of subgroup results, and yet differ.
uint by_rounds_taken(uint x) {
    uint rounds = 0;
    while (rounds < x % 3) {
        rounds++;
    }
    return rounds == 1 ? subgroupAdd(x) : 0;
}

uint by_flag(uint x) {
    uint flags[2] = {0, 0};
    if (x % 2 == 1) {
        flags[1] = 1;
    }
    return flags[1] == 1 ? subgroupAdd(x) : 0;
}

uint by_earlier_result(uint x) {
    uint side = x % 2 == 1 ? subgroupMax(1) : subgroupMax(2);
    return side == 1 ? subgroupAdd(x) : 0;
}

uint by_index(uint x) {
    return (gl_LocalInvocationID.x / 16 % 2 == 1 ? subgroupAdd(x) : 0) +
           (gl_GlobalInvocationID.x >> 4 == 2 ? subgroupAdd(1) : 0);
}

shared uint left_by_subgroup[GROUP_SIZE];

uint through_shared_memory(uint x) {
    subgroupBarrier();
    if (subgroupElect()) {
        left_by_subgroup[gl_SubgroupID] = x;
    }
    subgroupMemoryBarrierShared();
    subgroupBarrier();
    return left_by_subgroup[gl_SubgroupID];
}
