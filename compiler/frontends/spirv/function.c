/* Reads functions and their control flow. Every call is inlined. Phis become variables, so that
 * edges can be added freely, and wf_promote_variables() later turns them back into phis. */
#include "compiler/frontends/spirv/reader.h"

/* The value that a block passes to a phi of one of its successors. */
typedef struct phi_input {
    struct phi_input *next;
    uint32_t phi, value;
} phi_input;

typedef struct wf_source_block {
    const uint32_t *start, *merge, *end; /* OpLabel, the merge instruction if any, the terminator */
    phi_input *inputs;
    struct wf_source_block *next;  /* in structured order */
    struct wf_source_block *loop;  /* the header of the innermost loop around it, itself included */
    struct wf_source_block *outer; /* of a header: the enclosing loop's header */
    struct wf_source_block *leaves; /* of a loop's merge block: the header */
    bool returns;                   /* of a header: its loop holds a return */

    /* The state of the depth-first search that orders the blocks. */
    struct wf_source_block *parent;
    uint32_t edges_left;
    bool visited, passed;

    /* For the call that is being inlined. */
    wf_id label;
    bool reached;
} block;

typedef struct wf_function {
    block *first;
    bool returns_early, returns_in_loop;
} function;

typedef struct call {
    wf_reader *reader;
    const function *callee;
    bool may_exit;
    wf_id exit;     /* the merge block of the loop that early returns break from */
    wf_id result;   /* a variable if there is such a loop; otherwise the value */
    wf_id returned; /* a variable that is set while a return leaves nested loops */
} call;

/* ---- Analysis, once a function ---- */

static block *block_of(const wf_reader *reader, uint32_t label) {
    return reader->entries[label].block;
}

static bool is_header(const block *of) {
    return of->merge && wf_opcode(of->merge) == SpvOpLoopMerge;
}

static bool is_return(const uint32_t *words) {
    return wf_opcode(words) == SpvOpReturn || wf_opcode(words) == SpvOpReturnValue;
}

static uint32_t case_words(const wf_reader *reader, const uint32_t *words) {
    return wf_words(reader, reader->entries[words[1]].type)[2] > 32 ? 3 : 2;
}

static uint32_t target_count(const wf_reader *reader, const uint32_t *words) {
    switch (wf_opcode(words)) {
    case SpvOpBranch:
        return 1;
    case SpvOpBranchConditional:
        return 2;
    case SpvOpSwitch:
        return 1 + (wf_length(words) - 3) / case_words(reader, words);
    default:
        return 0;
    }
}

static block *target(const wf_reader *reader, const uint32_t *words, uint32_t n) {
    if (wf_opcode(words) == SpvOpSwitch) {
        return block_of(reader, words[2 + n * case_words(reader, words)]);
    }
    return block_of(reader, words[wf_opcode(words) == SpvOpBranch ? 1 : 2 + n]);
}

/* Returns edge `n` of a block. The branch targets come first, then the continue target, then the
 * merge block. */
static block *edge(const wf_reader *reader, const block *from, uint32_t n) {
    uint32_t count = target_count(reader, from->end);
    if (n < count) {
        return target(reader, from->end, n);
    }
    return block_of(reader, from->merge[n == count && is_header(from) ? 2 : 1]);
}

static block *visit(const wf_reader *reader, block *next, block *parent) {
    next->visited = true;
    next->parent = parent;
    next->edges_left = target_count(reader, next->end) + (next->merge != NULL) + is_header(next);
    return next;
}

/* Reverse postorder, taking edges last to first, puts each construct before its merge block. */
static block *order_blocks(const wf_reader *reader, block *entry) {
    block *first = NULL;
    for (block *current = visit(reader, entry, NULL); current;) {
        if (current->edges_left) {
            block *next = edge(reader, current, --current->edges_left);
            current = next->visited ? current : visit(reader, next, current);
        } else {
            current->next = first;
            first = current;
            current = current->parent;
        }
    }
    return first;
}

/* Rules for a loop's header that the validator misses, or that its older versions do. */
static void check_header(const wf_reader *reader, const block *header) {
    const uint32_t *end = header->end;
    bool forks = wf_opcode(end) == SpvOpBranchConditional && end[2] != end[3];
    for (uint32_t n = 2; forks && n < 4; n++) {
        forks = end[n] != header->merge[1] && end[n] != header->merge[2];
    }
    if (forks || block_of(reader, header->merge[2])->passed) {
        wf_ir_fail(reader->ir, WEFT_ERROR_INVALID, "invalid SPIR-V: the loop at %%%u %s",
                   header->start[1],
                   forks ? "branches two ways with no merge" : "comes after its continue target");
    }
}

static void find_loops(const wf_reader *reader, function *of) {
    block *loop = NULL;
    for (block *current = of->first; current; current = current->next) {
        if (is_header(current)) {
            check_header(reader, current);
        }
        current->passed = true;
        if (loop && current->leaves == loop) {
            if (loop->outer) {
                loop->outer->returns |= loop->returns;
            }
            loop = loop->outer;
        }
        if (is_header(current)) {
            current->outer = loop;
            block_of(reader, current->merge[1])->leaves = current;
            loop = current;
        }
        current->loop = loop;
        if (is_return(current->end) && loop) {
            loop->returns = of->returns_in_loop = true;
        }
        of->returns_early |= is_return(current->end) == (current->next != NULL);
    }
}

static void note_phi(wf_reader *reader, const uint32_t *words) {
    for (uint32_t n = 3; n < wf_length(words); n += 2) {
        block *from = block_of(reader, words[n + 1]);
        phi_input *input = wf_ir_alloc(reader->ir, 1, sizeof *input);
        *input = (phi_input){from->inputs, words[2], words[n]};
        from->inputs = input;
    }
}

static const function *analyse(wf_reader *reader, uint32_t id) {
    if (reader->entries[id].function) {
        return reader->entries[id].function;
    }
    const uint32_t *words = wf_words(reader, id);
    block *entry = NULL;
    block *current = NULL;
    for (; wf_opcode(words) != SpvOpFunctionEnd; words += wf_length(words)) {
        uint32_t op = wf_opcode(words);
        if (op == SpvOpLabel) {
            current = reader->entries[words[1]].block = wf_ir_alloc(reader->ir, 1, sizeof *current);
            current->start = words;
            entry = entry ? entry : current;
        } else if (current && (op == SpvOpLoopMerge || op == SpvOpSelectionMerge)) {
            current->merge = words;
        } else if (current && op != SpvOpLine && op != SpvOpNoLine && op != SpvOpExtInst) {
            current->end = words;
        }
    }
    if (!entry) {
        wf_ir_refuse(reader->ir, "a function with no body is not supported");
    }
    WF_EACH_WORDS(phi, entry->start, words) {
        if (wf_opcode(phi) == SpvOpPhi) {
            note_phi(reader, phi);
        }
    }
    function *result = wf_ir_alloc(reader->ir, 1, sizeof *result);
    result->first = order_blocks(reader, entry);
    find_loops(reader, result);
    return reader->entries[id].function = result;
}

/* ---- Instructions ---- */

static wf_id phi_variable(wf_reader *reader, uint32_t phi) {
    wf_entry *entry = &reader->entries[phi];
    if (!entry->variable) {
        entry->variable = wf_local(reader->ir, wf_read_type(reader, entry->type));
    }
    return entry->variable;
}

/* Pointers and image handles have no value in the IR. Each use follows them back to their
 * variable. */
static bool is_traced(const wf_reader *reader, uint32_t type) {
    return wf_opcode(wf_words(reader, type)) == SpvOpTypePointer || wf_is_opaque(reader, type);
}

static bool makes_traced(const wf_reader *reader, const uint32_t *words) {
    uint32_t op = wf_opcode(words);
    return wf_is_chain(op) || op == SpvOpImageTexelPointer || op == SpvOpSampledImage ||
           op == SpvOpImage || (op == SpvOpLoad && wf_is_opaque(reader, words[1])) ||
           (op == SpvOpCopyObject && is_traced(reader, words[1]));
}

static wf_id read_instruction(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    uint32_t op = wf_opcode(words);
    wf_id value = 0;
    if (op == SpvOpLine || op == SpvOpNoLine) {
        wf_set_line(ir, op == SpvOpLine ? (uint32_t)(words - reader->words) : 0);
    } else if (op == SpvOpVariable) {
        /* Declared when first used. */
        reader->entries[words[2]].value = 0;
        if (wf_length(words) > 4) {
            wf_write_through(reader, words[2], wf_read_value(reader, words[4]));
        }
    } else if (op == SpvOpPhi) {
        value = wf_load(ir, phi_variable(reader, words[2]));
    } else if (op == SpvOpFunctionCall) {
        uint32_t line = wf_current_line(ir);
        if (!wf_read_intrinsic(reader, words, &value)) {
            value = wf_read_call(reader, words[3], words + 4, false);
        }
        wf_set_line(ir, line);
    } else if (!makes_traced(reader, words) && !wf_read_access(reader, words, &value) &&
               !wf_read_image(reader, words, &value)) {
        value = wf_read_operation(reader, words);
    }
    return value;
}

static void read_instructions(const call *in, const block *from) {
    wf_reader *reader = in->reader;
    wf_ir *ir = reader->ir;
    /* An inlined return adds an exit to its loop. Values from the loop may then no longer dominate
     * their uses after it, so they go through variables. */
    bool outlives = !in->may_exit && from->loop && in->callee->returns_in_loop;
    WF_EACH_WORDS(words, from->start + 2, from->merge ? from->merge : from->end) {
        wf_descend(reader);
        wf_id value = read_instruction(reader, words);
        wf_ascend(reader);
        uint32_t id = value ? wf_result_id(words) : 0;
        if (id) {
            wf_entry *entry = &reader->entries[id];
            entry->in_variable = outlives && !wf_is_constant(ir, value);
            entry->value = entry->in_variable ? wf_local(ir, wf_def(ir, value)->type) : value;
            if (entry->in_variable) {
                wf_store(ir, entry->value, value);
            }
        }
    }
    for (const phi_input *input = from->inputs; input; input = input->next) {
        wf_store(ir, phi_variable(reader, input->phi), wf_read_value(reader, input->value));
    }
}

/* ---- Terminators ---- */

static void branch(wf_ir *ir, wf_id label) {
    wf_build(ir, SpvOpBranch, 0, label);
}

static void end_with(wf_ir *ir, uint32_t op) {
    wf_insert(ir, wf_create(ir, op, 0, 0, NULL));
}

/* Returns the block that a return within `loop` branches to first. */
static wf_id way_out(const call *in, const block *loop, bool reached) {
    if (!loop) {
        return in->exit;
    }
    block *merge = block_of(in->reader, loop->merge[1]);
    merge->reached |= reached;
    return merge->label;
}

static void read_return(call *in, const block *from) {
    wf_ir *ir = in->reader->ir;
    bool has_value = wf_opcode(from->end) == SpvOpReturnValue;
    wf_id value = has_value ? wf_read_value(in->reader, from->end[1]) : 0;
    if (in->may_exit) {
        end_with(ir, SpvOpReturn);
    } else if (!in->exit) {
        in->result = value;
    } else {
        if (value) {
            wf_store(ir, in->result, value);
        }
        if (from->loop) {
            wf_store(ir, in->returned, wf_constant(ir, wf_bool_type(ir), true));
        }
        branch(ir, way_out(in, from->loop, from->reached));
    }
}

static wf_inst *read_switch(wf_reader *reader, const block *from) {
    wf_ir *ir = reader->ir;
    const uint32_t *words = from->end;
    uint32_t count = target_count(reader, words);
    uint32_t step = case_words(reader, words);
    wf_inst *inst = wf_create(ir, SpvOpSwitch, 0, 2 * count, NULL);
    inst->args[0] = wf_read_value(reader, words[1]);
    for (uint32_t n = 0; n < count; n++) {
        if (n) {
            const uint32_t *literal = words + 3 + (n - 1) * step;
            uint64_t bits = literal[0] | (step > 2 ? (uint64_t)literal[1] << 32 : 0);
            inst->args[2 * n] = wf_constant(ir, wf_def(ir, inst->args[0])->type, bits);
        }
        inst->args[2 * n + 1] = target(reader, words, n)->label;
        target(reader, words, n)->reached |= from->reached;
    }
    return inst;
}

/* Code that a constant condition rules out is skipped, so that nothing in it is refused. */
static wf_inst *read_conditional(wf_reader *reader, const block *from) {
    wf_ir *ir = reader->ir;
    wf_id condition = wf_read_value(reader, from->end[1]);
    block *arms[] = {target(reader, from->end, 0), target(reader, from->end, 1)};
    if (arms[0] == arms[1]) {
        condition = wf_constant(ir, wf_bool_type(ir), true);
    }
    bool known = wf_is_constant(ir, condition);
    for (uint32_t n = 0; n < 2; n++) {
        arms[n]->reached |= from->reached && (!known || wf_constant_bits(ir, condition) != n);
    }
    if (arms[0] == arms[1] && (!from->merge || is_header(from))) {
        return wf_create(ir, SpvOpBranch, 0, WF_WORDS(arms[0]->label));
    }
    return wf_create(ir, SpvOpBranchConditional, 0,
                     WF_WORDS(condition, arms[0]->label, arms[1]->label));
}

static void read_terminator(call *in, const block *from) {
    wf_reader *reader = in->reader;
    wf_ir *ir = reader->ir;
    uint32_t op = wf_opcode(from->end);
    if (op == SpvOpBranch) {
        target(reader, from->end, 0)->reached |= from->reached;
        branch(ir, target(reader, from->end, 0)->label);
    } else if (op == SpvOpBranchConditional || op == SpvOpSwitch) {
        wf_inst *inst =
            op == SpvOpSwitch ? read_switch(reader, from) : read_conditional(reader, from);
        if (from->merge && !is_header(from)) {
            wf_build(ir, SpvOpSelectionMerge, 0, block_of(reader, from->merge[1])->label,
                     from->merge[2]);
        }
        wf_insert(ir, inst);
    } else if (is_return(from->end)) {
        read_return(in, from);
    } else if (op == SpvOpUnreachable) {
        end_with(ir, op);
    } else {
        wf_refuse_opcode(reader, op);
    }
}

/* ---- Blocks ---- */

static void pass_return_on(const call *in, const block *merge) {
    wf_ir *ir = in->reader->ir;
    wf_id returned = wf_load(ir, in->returned);
    wf_id rest = wf_label(ir);
    wf_build(ir, SpvOpSelectionMerge, 0, rest, 0);
    wf_build(ir, SpvOpBranchConditional, 0, returned,
             way_out(in, merge->leaves->outer, merge->reached), rest);
    wf_start_block(ir, rest);
}

/* Returns the continue target if the loop, being one block, needs a new one. */
static wf_id open_loop(wf_reader *reader, const block *header, wf_id label) {
    wf_ir *ir = reader->ir;
    const uint32_t *words = header->merge;
    wf_id added = words[2] == header->start[1] ? wf_label(ir) : 0;
    wf_inst *merge = wf_create(ir, SpvOpLoopMerge, 0, wf_length(words) - 1, words + 1);
    merge->args[0] = block_of(reader, words[1])->label;
    merge->args[1] = added ? added : block_of(reader, words[2])->label;
    wf_insert(ir, merge);
    branch(ir, label);
    wf_start_block(ir, label);
    return added;
}

static void read_block(call *in, block *from) {
    wf_ir *ir = in->reader->ir;

    if (from != in->callee->first) {
        wf_start_block(ir, from->label);
    }
    if (!in->may_exit && from->leaves && from->leaves->returns) {
        pass_return_on(in, from);
        if (is_header(from)) { /* back edges must not repeat that test */
            from->label = wf_label(ir);
            branch(ir, from->label);
            wf_start_block(ir, from->label);
        }
    }
    wf_id continuing = is_header(from) ? open_loop(in->reader, from, wf_label(ir)) : 0;
    if (from->reached) {
        read_instructions(in, from);
    }
    if (continuing) {
        branch(ir, continuing);
        wf_start_block(ir, continuing);
    }
    read_terminator(in, from);
}

static void pass_arguments(wf_reader *reader, const uint32_t *words, const uint32_t *end,
                           const uint32_t *arguments) {
    WF_EACH_WORDS(parameter, words, end) {
        if (wf_opcode(parameter) == SpvOpFunctionParameter) {
            wf_entry *entry = &reader->entries[parameter[2]];
            entry->argument = *arguments++;
            entry->value =
                is_traced(reader, entry->type) ? 0 : wf_read_value(reader, entry->argument);
        }
    }
}

static void read_blocks(call *in) {
    for (block *each = in->callee->first; each; each = each->next) {
        each->label = wf_label(in->reader->ir);
        each->reached = each == in->callee->first;
        for (const phi_input *input = each->inputs; input; input = input->next) {
            in->reader->entries[input->phi].variable = 0;
        }
    }
    for (block *each = in->callee->first; each; each = each->next) {
        read_block(in, each);
    }
}

wf_id wf_read_call(wf_reader *reader, uint32_t id, const uint32_t *arguments, bool may_exit) {
    wf_ir *ir = reader->ir;
    const uint32_t *words = wf_words(reader, id);
    call in = {reader, analyse(reader, id), may_exit, 0, 0, 0};
    pass_arguments(reader, words, in.callee->first->start, arguments);
    if (may_exit || !in.callee->returns_early) {
        read_blocks(&in);
        return in.result;
    }

    if (wf_opcode(wf_words(reader, words[1])) != SpvOpTypeVoid) {
        in.result = wf_local(ir, wf_read_type(reader, words[1]));
    }
    in.returned = wf_local(ir, wf_bool_type(ir));
    wf_store(ir, in.returned, wf_zero(ir, wf_bool_type(ir)));
    in.exit = wf_label(ir);
    wf_id header = wf_label(ir);
    wf_id body = wf_label(ir);
    wf_id never = wf_label(ir);
    branch(ir, header);
    wf_start_block(ir, header);
    wf_build(ir, SpvOpLoopMerge, 0, in.exit, never, SpvLoopControlMaskNone);
    branch(ir, body);
    wf_start_block(ir, body);
    read_blocks(&in);
    wf_start_block(ir, never);
    branch(ir, header);
    wf_start_block(ir, in.exit);
    return in.result ? wf_load(ir, in.result) : 0;
}
