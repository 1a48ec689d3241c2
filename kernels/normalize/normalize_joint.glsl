// Normalizes a long row while reading it only once. Several groups each keep a chunk in registers,
// publish its summary, and wait for the others', of which each lane reads one. This needs no
// guarantee of forward progress: a group that waits too long marks its chunk in `given_up`, and a
// second dispatch redoes that chunk when all summaries are there. The host zeroes both buffers.
layout(constant_id = 3) const uint MAX_POLLS = 1; // reads of a summary before giving up

layout(binding = 5) buffer Marks { uint given_up[]; };

// Words are stored inverted and never as zero. A summary is therefore complete when none of its words
// is zero, and needs no fence.
uvec4 to_words(Summary summary) {
    return max(~floatBitsToUint(to_stored(summary)), 1); // all ones is a NaN, and stays one
}

bool is_whole(uvec4 words) {
    return all(notEqual(words, uvec4(0)));
}

#define NAME team_count
#define ITEM uint
#define COMBINE(a, b) (a + b)
#include "common/team.glsl"

Summary summarize_team(inout Team team) {
    uint first = team.row * row_chunks;
    Summary own = summarize_chunk(team);
    if (first + LANE == team.index) {
        summaries[team.index] = to_words(own);
    }
    uvec4 words = uvec4(1);
    // The lanes of a subgroup leave the loop together, since diverged lanes need not reconverge.
    if (gl_SubgroupID * SUBGROUP_SIZE < row_chunks) {
        uint polls = 0;
        do {
            words = summaries[first + min(LANE, row_chunks - 1)];
        } while (subgroupBallot(!is_whole(words)) != uvec4(0) && ++polls < MAX_POLLS);
    }
    team.live = team_count(is_whole(words) ? 0 : 1) == 0;
    if (!team.live && LANE == 0) {
        given_up[team.index] = 1;
    }
    Summary summary = NOTHING;
    if (LANE < row_chunks) {
        summary = from_stored(uintBitsToFloat(~words), LENGTH_OF_CHUNK(LANE));
    }
    return merge_team(summary, to_stored(own).x, LENGTH_OF_ROW);
}
