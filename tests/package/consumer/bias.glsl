const int BIAS = 1000;
