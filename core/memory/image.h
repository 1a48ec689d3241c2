/* An image is a buffer with extents and a format. kernel/images.c binds it. */
#ifndef WEFT_CORE_MEMORY_IMAGE_H
#define WEFT_CORE_MEMORY_IMAGE_H

#include <weft/weft.h>

/* Refuses an unknown format or kind, and extents that do not suit the kind or the levels. */
weft_status wf_check_image_shape(weft_image shape);

#endif
