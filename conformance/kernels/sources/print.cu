__global__ void print(int number, float real) {
    if (threadIdx.x == 1) {
        printf("%d %5u|%-4x|%c %.2f %g %s|%6s| %lld 100%%\n", -number, number, number, 'A' + number,
               real, 0.5, "text", "pad", (long long)number << 33);
    }
}
