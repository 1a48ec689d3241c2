#define TEXTURE hipTextureObject_t
#define SURFACE hipSurfaceObject_t
#define CLAMP hipBoundaryModeClamp
#define ZERO hipBoundaryModeZero
#include "textures.h"
