/* Recorded steps. graph.c keeps and edits them; replay.c runs them. */
#ifndef WEFT_CORE_GRAPH_H
#define WEFT_CORE_GRAPH_H

#include "core/queue/step.h"

/* A step that owns what it points to, and holds a reference to its kernel and its buffers. */
typedef struct wf_node {
    wf_step step;
    weft_buffer **recorded; /* the buffer that each view had at first; also referenced */
    void *push;             /* what `step.push` points to */
    bool edited;            /* since the backend's graph last matched */
} wf_node;

typedef struct wf_replay wf_replay;

struct weft_graph {
    weft_device *device;
    char *label;
    wf_bytes nodes;      /* of wf_node */
    wf_bytes dispatches; /* of size_t: the node of each */
    bool edited;         /* some node is */
    bool rebound;        /* and not in its push constants alone */
    wf_replay *replay;   /* the backend's own graph, if there is one */
};

static inline wf_node *wf_graph_nodes(const weft_graph *graph, size_t *count) {
    *count = graph->nodes.size / sizeof(wf_node);
    return (wf_node *)graph->nodes.data;
}

weft_status wf_recording_add(weft_graph *graph, const wf_step *step);
/* Ends the queue's recording, if it has one, and keeps nothing. */
void wf_recording_discard(weft_queue *queue);

/* Gives the graph a native form, where the backend has them. */
weft_status wf_replay_create(weft_graph *graph);
void wf_replay_release(weft_graph *graph);

#endif
