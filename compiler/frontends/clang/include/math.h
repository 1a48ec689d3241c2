// Its contents are in weft/cuda_math.h, which every source sees.
