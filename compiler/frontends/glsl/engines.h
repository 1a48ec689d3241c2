/* GLSL as it is written for OpenGL and for Godot. docs/engines.md tells what users see. */
#ifndef WEFT_COMPILER_FRONTENDS_GLSL_ENGINES_H
#define WEFT_COMPILER_FRONTENDS_GLSL_ENGINES_H

#include "compiler/frontends/frontend.h"
#include "compiler/frontends/text/tokens.h"

/* Starts the name of the variable that holds a plain uniform's initial value. */
#define WF_DEFAULT_PREFIX "wf_default_"

/* Appends the #[compute] section, with its line numbers kept. Appends nothing if the source has no
 * sections. */
weft_status wf_take_godot_section(const wf_source *source, const weft_kernel_options *options,
                                  wf_bytes *section);

/* A name that is declared `uniform` or `buffer`. */
typedef struct wf_opengl_declaration {
    const wf_token *name; /* of the block, if it is one */
    wf_token *offset;     /* the start of an atomic counter's offset, or null */
    bool has_binding, has_initializer;
} wf_opengl_declaration;

/* What glslang's relaxed rules drop from a source, and must be put back. */
typedef struct wf_opengl {
    wf_bytes declarations; /* of wf_opengl_declaration, in the source's order */
    wf_bytes defaults;     /* GLSL that declares a variable for each uniform with an initializer */
    bool needs_relaxed_rules;
    bool is_for_vulkan; /* so all kinds of resource share one range of bindings */
} wf_opengl;

#define WF_EACH_DECLARATION(opengl, each)                                                          \
    for (const wf_opengl_declaration *(each) =                                                     \
             (const wf_opengl_declaration *)(opengl)->declarations.data;                           \
         (each) &&                                                                                 \
         (const char *)(each) < (opengl)->declarations.data + (opengl)->declarations.size;         \
         (each)++)

/* Takes preprocessed tokens whose brackets are matched. */
weft_status wf_survey_opengl(wf_token *first, wf_opengl *opengl);
/* Appends the module, with its bindings numbered and its plain uniforms as push constants. */
weft_status wf_finish_opengl_module(wf_opengl *opengl, wf_bytes *compiled, wf_bytes *spirv);

#endif
