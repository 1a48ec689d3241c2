// Pointers in a struct argument and in memory, beside pointers to parameters and variables.
struct Node {
    const Node *next;
    int value, unused;
};

struct Job {
    int scale;
    const Node *first;
    int *sums;
};

__global__ void addresses(Job job, int *const *rows, int *out) {
    __shared__ int shared[4];
    int own = 0, t = threadIdx.x;
    for (const Node *node = job.first; node; node = node->next) {
        own += node->value * job.scale;
    }
    job.sums[t] = own + t;
    shared[t] = 100 + t;
    __syncthreads();
    const int *choices[] = {&own, &shared[3 - t], rows[1] + 1, job.sums + t};
    out[t] = *choices[t];
}
