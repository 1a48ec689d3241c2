/* Recorded calls. graph.c stores them, edit.c changes them, and replay.c runs them. */
#ifndef WEFT_CORE_GRAPH_GRAPH_H
#define WEFT_CORE_GRAPH_GRAPH_H

#include "core/kernel/launch.h"

/* A call that owns what it points to, and holds references to its kernel and its buffers. */
typedef struct wf_node {
    wf_call call;
    weft_view *recorded; /* Each view as it was recorded. Its buffer is referenced too. */
    void *push;          /* The storage behind `call.push`. */
    bool edited;         /* It has changed since the native graph last matched it. */
} wf_node;

typedef struct wf_replay wf_replay;

struct weft_graph {
    wf_recording recording; /* It comes first, so that a pointer to it is one to the graph. */
    weft_device *device;
    char *label;
    wf_bytes nodes;      /* An array of wf_node. */
    wf_bytes dispatches; /* An array of size_t, with the node of each dispatch. */
    wf_bytes scratch;    /* While recording, an array of the scratch buffers. */
    bool edited;         /* Some node is edited. */
    bool rebound;        /* Some node has had a view changed. */
    wf_replay *replay;   /* The native graph, if there is one. */
};

static inline wf_node *wf_graph_nodes(const weft_graph *graph, size_t *count) {
    *count = graph->nodes.size / sizeof(wf_node);
    return (wf_node *)graph->nodes.data;
}

/* Gives the graph a native form, if the backend has native graphs. */
weft_status wf_replay_create(weft_graph *graph);
void wf_replay_release(weft_graph *graph);

#endif
