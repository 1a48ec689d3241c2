/* What a SPIR-V module that was made from WGSL says of its specialization constants, beyond what
 * SPIR-V can. Each text is the operand of a UserSemantic decoration on a constant. */
#ifndef WEFT_COMPILER_FRONTENDS_OVERRIDES_H
#define WEFT_COMPILER_FRONTENDS_OVERRIDES_H

/* It has no default, so no kernel can be created without a value for it. */
#define WF_CONSTANT_IS_REQUIRED "required"
/* It is a bool that tells whether any value is given for its SpecId. */
#define WF_CONSTANT_IS_GIVEN "given"

#endif
