/* The names that users give to objects. */
#include "core/graph/graph.h"
#include "core/memory/buffer.h"

#include <stdlib.h>
#include <string.h>

static weft_status replace(char **label, const char *text) {
    char *copy = text ? strdup(text) : NULL;
    if (text && !copy) {
        return wf_out_of_memory();
    }
    free(*label);
    *label = copy;
    return WEFT_OK;
}

weft_status weft_buffer_set_label(weft_buffer *buffer, const char *label) {
    WF_REQUIRE(buffer);
    return replace(&buffer->label, label);
}

weft_status weft_queue_set_label(weft_queue *queue, const char *label) {
    WF_REQUIRE(queue);
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    pthread_mutex_lock(&queue->lock);
    weft_status status = replace(&queue->label, label);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

weft_status weft_graph_set_label(weft_graph *graph, const char *label) {
    WF_REQUIRE(graph);
    return replace(&graph->label, label);
}
