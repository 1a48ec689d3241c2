#define TEXTURE cudaTextureObject_t
#define SURFACE cudaSurfaceObject_t
#define CLAMP cudaBoundaryModeClamp
#define ZERO cudaBoundaryModeZero
#include "textures.h"
