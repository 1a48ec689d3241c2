const uint INNER = 40;
