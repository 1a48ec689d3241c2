// Its contents are in weft/cuda.h, which every source sees.
