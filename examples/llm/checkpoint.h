/* What a GGUF file and a Hugging Face folder both give. */
#ifndef LLM_CHECKPOINT_H
#define LLM_CHECKPOINT_H

#include "model.h"
#include "tokenizer.h"

typedef struct stored_tensor {
    const char *name;
    const char *type;       /* as files name it, such as "F32" or "Q4_0" */
    uint64_t rows, columns; /* a vector is one row */
    bytes contents;         /* which may go on past the tensor's end */
    bool used;
} stored_tensor;

/* The parts of a model. Each has a tensor "NAME.weight", and some have a "NAME.bias". */
typedef enum part {
    EMBEDDING,
    OUTPUT_NORM,
    OUTPUT,
    ATTENTION_NORM, /* from here on, one in each layer */
    QUERY,
    KEY,
    VALUE,
    ATTENTION_OUT,
    MLP_NORM,
    GATE,
    UP,
    DOWN,
    PART_COUNT,
} part;

typedef struct checkpoint {
    llm_shape shape;        /* with the longest context that the model is made for */
    double *frequencies;    /* of RoPE */
    bool pairs_are_apart;   /* RoPE pairs an element with the one half a head on */
    bool tied;              /* the embedding gives the output too */
    const char *layer_name; /* what comes before a layer's number */
    const char *const *part_names;
    stored_tensor *tensors;
    size_t tensor_count;
    tokenizer tokenizer;
    const char *chat_template; /* in Jinja, or "" */
} checkpoint;

void read_gguf(checkpoint *c, const char *path);
void read_huggingface(checkpoint *c, const char *folder);
/* Makes the model, and puts the weights on the device. */
void load_model(llm_model *model, weft_queue *queue, checkpoint *c);

/* ---- For the readers ---- */

/* Checks the shape, and sets `frequencies` for RoPE's base and a linear scaling. */
void finish_shape(checkpoint *c, double base, double scaling);
void add_tensor(checkpoint *c, stored_tensor tensor);
/* Null if there is none. Otherwise the tensor counts as used. */
stored_tensor *find_tensor(checkpoint *c, const char *name);
/* Exactly `count` values, from any float type. Free them afterwards. */
float *floats_of(const stored_tensor *tensor, size_t count);
/* Refuses a tensor whose bytes are not all there. */
void require_contents(const stored_tensor *tensor, uint64_t size);

#endif
