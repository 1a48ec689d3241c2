// Its contents are in weft/hip.h, which every source sees.
