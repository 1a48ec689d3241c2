/* The texture of an image in WEFT_MEMORY_TEXTURE. It mirrors the image's buffer, which all commands
 * read and write as usual, and is loaded anew when a kernel is about to sample it after a write. */
#ifndef WEFT_CORE_MEMORY_TEXTURE_H
#define WEFT_CORE_MEMORY_TEXTURE_H

#include "core/memory/buffer.h"
#include "core/queue/deferred.h"

typedef struct wf_image_texture {
    wf_deferred_object deferred;
    wf_mirror mirror;
    weft_buffer *buffer;
    wf_texture *handle;
    wf_texture_desc desc;
} wf_image_texture;

/* Gives a new buffer a texture, if the device can make it. */
void wf_texture_attach(weft_buffer *buffer, const wf_texture_desc *desc);
/* Describes the texture that has the same texels as the view in that format and with those extents.
 * Returns null if there is none. */
const wf_texture_desc *wf_view_texture(weft_view view, weft_format format,
                                       const uint32_t extents[3]);
/* Comes before each dispatch that samples the buffer's texture, and reads the buffer. */
weft_status wf_texture_refresh(weft_queue *queue, weft_buffer *buffer);

#endif
