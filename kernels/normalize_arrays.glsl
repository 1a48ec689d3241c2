// The arguments of softmax.comp and norm.comp, and a lane's part of the tile at hand.
#include "rows.glsl"

// PHASE. A row of several chunks takes two dispatches.
#define WHOLE 0
#define MEASURE 1 // stores a summary of each chunk
#define APPLY 2   // merges the summaries of a row

layout(push_constant) uniform Push {
    Rows rows;
    uvec2 parameter_words;
    uint row_chunks;  // of a whole row, which may be longer than this piece
    uint last_length; // of its last chunk
};
#define PARAMETER from_words(parameter_words)

#define NAME source
#define BINDING 0
#include "input.glsl"
#if PHASE != MEASURE
#define NAME result
#define BINDING 1
#include "output.glsl"
#endif
#if TYPE_2 != ABSENT
#define NAME weight
#define BINDING 2
#include "input.glsl"
#endif
#if TYPE_3 != ABSENT
#define NAME bias
#define BINDING 3
#include "input.glsl"
#endif
layout(binding = 4) buffer Summaries { VALUE4 summaries[]; };

VALUE4 held[QUADS];
