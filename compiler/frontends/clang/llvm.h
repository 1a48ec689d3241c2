/* The part of LLVM's C API that Weft calls. The library is opened at run time, and building needs
 * none of its headers; tests/declarations/llvm.c holds this file against them. */
#ifndef WEFT_COMPILER_CLANG_LLVM_H
#define WEFT_COMPILER_CLANG_LLVM_H

#include "base/error.h"

#ifndef LLVM_C_TYPES_H
typedef struct LLVMOpaqueAttributeRef *LLVMAttributeRef;
typedef struct LLVMOpaqueBasicBlock *LLVMBasicBlockRef;
typedef struct LLVMOpaqueContext *LLVMContextRef;
typedef struct LLVMOpaqueDiagnosticInfo *LLVMDiagnosticInfoRef;
typedef struct LLVMOpaqueError *LLVMErrorRef;
typedef struct LLVMOpaqueMemoryBuffer *LLVMMemoryBufferRef;
typedef struct LLVMOpaqueMetadata *LLVMMetadataRef;
typedef struct LLVMOpaqueModule *LLVMModuleRef;
typedef struct LLVMOpaquePassBuilderOptions *LLVMPassBuilderOptionsRef;
typedef struct LLVMOpaqueTargetData *LLVMTargetDataRef;
typedef struct LLVMOpaqueTargetMachine *LLVMTargetMachineRef;
typedef struct LLVMOpaqueType *LLVMTypeRef;
typedef struct LLVMOpaqueUse *LLVMUseRef;
typedef struct LLVMOpaqueValue *LLVMValueRef;
typedef struct LLVMOpaqueValueMetadataEntry LLVMValueMetadataEntry;
typedef void (*LLVMDiagnosticHandler)(LLVMDiagnosticInfoRef, void *);
#endif

// clang-format off
/* X(name, value) stands for the enumerant LLVMname, which is WF_LLVM_name here. Branches have no
 * entry, because LLVM 23 renumbered them. */
#define WF_LLVM_CONSTANTS(X)                                                                       \
    X(Ret, 1) X(Unreachable, 7) X(Add, 8) X(FAdd, 9) X(Sub, 10) X(FSub, 11) X(Mul, 12) X(FMul, 13) \
    X(UDiv, 14) X(SDiv, 15) X(FDiv, 16) X(URem, 17) X(SRem, 18) X(Shl, 20) X(LShr, 21) X(AShr, 22) \
    X(And, 23) X(Or, 24) X(Xor, 25) X(Alloca, 26) X(Load, 27) X(Store, 28) X(GetElementPtr, 29)    \
    X(Trunc, 30) X(ZExt, 31) X(SExt, 32) X(FPToUI, 33) X(FPToSI, 34) X(UIToFP, 35) X(SIToFP, 36)   \
    X(FPTrunc, 37) X(FPExt, 38) X(PtrToInt, 39) X(IntToPtr, 40) X(BitCast, 41) X(ICmp, 42)         \
    X(FCmp, 43) X(PHI, 44) X(Call, 45) X(Select, 46) X(ExtractElement, 50) X(InsertElement, 51)    \
    X(ShuffleVector, 52) X(ExtractValue, 53) X(InsertValue, 54) X(Fence, 55) X(AtomicCmpXchg, 56)  \
    X(AtomicRMW, 57) X(AddrSpaceCast, 60) X(FNeg, 66) X(Freeze, 68) X(PtrToAddr, 69)               \
    X(VoidTypeKind, 0) X(HalfTypeKind, 1) X(FloatTypeKind, 2) X(DoubleTypeKind, 3)                 \
    X(IntegerTypeKind, 8) X(StructTypeKind, 10) X(ArrayTypeKind, 11) X(PointerTypeKind, 12)        \
    X(VectorTypeKind, 13)                                                                          \
    X(IntEQ, 32) X(IntNE, 33) X(IntSGT, 38) X(RealOEQ, 1) X(RealONE, 6) X(RealORD, 7)              \
    X(RealUNO, 8) X(RealUNE, 14) X(RealPredicateTrue, 15)                                          \
    X(AtomicRMWBinOpXchg, 0) X(AtomicRMWBinOpAdd, 1) X(AtomicRMWBinOpSub, 2)                       \
    X(AtomicRMWBinOpAnd, 3) X(AtomicRMWBinOpOr, 5) X(AtomicRMWBinOpXor, 6) X(AtomicRMWBinOpMax, 7) \
    X(AtomicRMWBinOpMin, 8) X(AtomicRMWBinOpUMax, 9) X(AtomicRMWBinOpUMin, 10)                     \
    X(AtomicRMWBinOpFAdd, 11) X(AtomicRMWBinOpFMax, 13) X(AtomicRMWBinOpFMin, 14)                  \
    X(AtomicOrderingMonotonic, 2) X(AtomicOrderingAcquire, 4) X(AtomicOrderingRelease, 5)          \
    X(ExternalLinkage, 0) X(InternalLinkage, 8) X(PTXKernelCallConv, 71) X(SPIRKERNELCallConv, 76) \
    X(AttributeFunctionIndex, -1)

/* X(result, name, parameters) stands for the function LLVMname. */
#define WF_LLVM_FUNCTIONS(X)                                                                       \
    X(LLVMContextRef, ContextCreate, (void))                                                       \
    X(void, ContextDispose, (LLVMContextRef))                                                      \
    X(void, ContextSetDiagnosticHandler, (LLVMContextRef, LLVMDiagnosticHandler, void *))          \
    X(LLVMMemoryBufferRef, CreateMemoryBufferWithMemoryRange,                                      \
      (const char *, size_t, const char *, int))                                                   \
    X(int, ParseIRInContext, (LLVMContextRef, LLVMMemoryBufferRef, LLVMModuleRef *, char **))      \
    X(int, LinkModules2, (LLVMModuleRef, LLVMModuleRef))                                           \
    X(char *, PrintModuleToString, (LLVMModuleRef))                                                \
    X(char *, PrintValueToString, (LLVMValueRef))                                                  \
    X(char *, PrintTypeToString, (LLVMTypeRef))                                                    \
    X(void, DisposeMessage, (char *))                                                              \
    X(LLVMPassBuilderOptionsRef, CreatePassBuilderOptions, (void))                                 \
    X(void, DisposePassBuilderOptions, (LLVMPassBuilderOptionsRef))                                \
    X(LLVMErrorRef, RunPasses,                                                                     \
      (LLVMModuleRef, const char *, LLVMTargetMachineRef, LLVMPassBuilderOptionsRef))              \
    X(char *, GetErrorMessage, (LLVMErrorRef))                                                     \
    X(void, DisposeErrorMessage, (char *))                                                         \
                                                                                                   \
    X(LLVMValueRef, GetFirstFunction, (LLVMModuleRef))                                             \
    X(LLVMValueRef, GetNextFunction, (LLVMValueRef))                                               \
    X(LLVMValueRef, GetFirstGlobal, (LLVMModuleRef))                                               \
    X(LLVMValueRef, GetNextGlobal, (LLVMValueRef))                                                 \
    X(LLVMValueRef, GetNamedGlobal, (LLVMModuleRef, const char *))                                 \
    X(void, DeleteGlobal, (LLVMValueRef))                                                          \
    X(LLVMValueRef, GetInitializer, (LLVMValueRef))                                                \
    X(LLVMTypeRef, GlobalGetValueType, (LLVMValueRef))                                             \
    X(int, IsDeclaration, (LLVMValueRef))                                                          \
    X(int, IsGlobalConstant, (LLVMValueRef))                                                       \
    X(int, IsExternallyInitialized, (LLVMValueRef))                                                \
    X(void, SetLinkage, (LLVMValueRef, unsigned))                                                  \
    X(unsigned, GetFunctionCallConv, (LLVMValueRef))                                               \
    X(unsigned, CountParams, (LLVMValueRef))                                                       \
    X(LLVMValueRef, GetParam, (LLVMValueRef, unsigned))                                            \
    X(unsigned, GetEnumAttributeKindForName, (const char *, size_t))                               \
    X(LLVMAttributeRef, CreateEnumAttribute, (LLVMContextRef, unsigned, uint64_t))                 \
    X(void, AddAttributeAtIndex, (LLVMValueRef, unsigned, LLVMAttributeRef))                       \
    X(void, RemoveEnumAttributeAtIndex, (LLVMValueRef, unsigned, unsigned))                        \
    X(LLVMAttributeRef, GetEnumAttributeAtIndex, (LLVMValueRef, unsigned, unsigned))               \
    X(LLVMTypeRef, GetTypeAttributeValue, (LLVMAttributeRef))                                      \
                                                                                                   \
    X(LLVMBasicBlockRef, GetFirstBasicBlock, (LLVMValueRef))                                       \
    X(LLVMBasicBlockRef, GetNextBasicBlock, (LLVMBasicBlockRef))                                   \
    X(unsigned, CountBasicBlocks, (LLVMValueRef))                                                  \
    X(LLVMValueRef, GetBasicBlockTerminator, (LLVMBasicBlockRef))                                  \
    X(LLVMValueRef, GetFirstInstruction, (LLVMBasicBlockRef))                                      \
    X(LLVMValueRef, GetNextInstruction, (LLVMValueRef))                                            \
    X(LLVMBasicBlockRef, GetInstructionParent, (LLVMValueRef))                                     \
    X(unsigned, GetInstructionOpcode, (LLVMValueRef))                                              \
    X(unsigned, GetConstOpcode, (LLVMValueRef))                                                    \
    X(int, GetNumOperands, (LLVMValueRef))                                                         \
    X(LLVMValueRef, GetOperand, (LLVMValueRef, unsigned))                                          \
    X(LLVMUseRef, GetFirstUse, (LLVMValueRef))                                                     \
    X(LLVMUseRef, GetNextUse, (LLVMUseRef))                                                        \
    X(LLVMValueRef, GetUser, (LLVMUseRef))                                                         \
    X(const char *, GetValueName2, (LLVMValueRef, size_t *))                                       \
    X(unsigned, GetNumSuccessors, (LLVMValueRef))                                                  \
    X(LLVMBasicBlockRef, GetSuccessor, (LLVMValueRef, unsigned))                                   \
    X(LLVMValueRef, GetCondition, (LLVMValueRef))                                                  \
    X(unsigned, CountIncoming, (LLVMValueRef))                                                     \
    X(LLVMValueRef, GetIncomingValue, (LLVMValueRef, unsigned))                                    \
    X(LLVMBasicBlockRef, GetIncomingBlock, (LLVMValueRef, unsigned))                               \
    X(LLVMValueRef, GetCalledValue, (LLVMValueRef))                                                \
    X(unsigned, GetNumArgOperands, (LLVMValueRef))                                                 \
    X(int, GetNSW, (LLVMValueRef))                                                                 \
    X(int, GetNNeg, (LLVMValueRef))                                                                \
    X(int, GetIsDisjoint, (LLVMValueRef))                                                          \
    X(unsigned, GetICmpPredicate, (LLVMValueRef))                                                  \
    X(unsigned, GetFCmpPredicate, (LLVMValueRef))                                                  \
    X(LLVMTypeRef, GetAllocatedType, (LLVMValueRef))                                               \
    X(LLVMTypeRef, GetGEPSourceElementType, (LLVMValueRef))                                        \
    X(unsigned, GetAlignment, (LLVMValueRef))                                                      \
    X(void, SetAlignment, (LLVMValueRef, unsigned))                                                \
    X(LLVMAttributeRef, GetCallSiteEnumAttribute, (LLVMValueRef, unsigned, unsigned))              \
    X(uint64_t, GetEnumAttributeValue, (LLVMAttributeRef))                                         \
    X(int, GetVolatile, (LLVMValueRef))                                                            \
    X(unsigned, GetOrdering, (LLVMValueRef))                                                       \
    X(unsigned, GetCmpXchgSuccessOrdering, (LLVMValueRef))                                         \
    X(unsigned, GetAtomicRMWBinOp, (LLVMValueRef))                                                 \
    X(unsigned, GetNumIndices, (LLVMValueRef))                                                     \
    X(const unsigned *, GetIndices, (LLVMValueRef))                                                \
    X(int, GetMaskValue, (LLVMValueRef, unsigned))                                                 \
                                                                                                   \
    X(LLVMValueRef, IsAArgument, (LLVMValueRef))                                                   \
    X(LLVMValueRef, IsAInstruction, (LLVMValueRef))                                                \
    X(LLVMValueRef, IsAFunction, (LLVMValueRef))                                                   \
    X(LLVMValueRef, IsAInlineAsm, (LLVMValueRef))                                                  \
    X(LLVMValueRef, IsAGlobalVariable, (LLVMValueRef))                                             \
    X(LLVMValueRef, IsAMDNode, (LLVMValueRef))                                                     \
    X(LLVMValueRef, IsAConstant, (LLVMValueRef))                                                   \
    X(LLVMValueRef, IsAConstantExpr, (LLVMValueRef))                                               \
    X(LLVMValueRef, IsAConstantInt, (LLVMValueRef))                                                \
    X(LLVMValueRef, IsAConstantFP, (LLVMValueRef))                                                 \
    X(int, IsNull, (LLVMValueRef))                                                                 \
    X(int, IsUndef, (LLVMValueRef))                                                                \
    X(long long, ConstIntGetSExtValue, (LLVMValueRef))                                             \
    X(LLVMValueRef, ConstBitCast, (LLVMValueRef, LLVMTypeRef))                                     \
    X(LLVMValueRef, GetAggregateElement, (LLVMValueRef, unsigned))                                 \
                                                                                                   \
    X(LLVMTypeRef, TypeOf, (LLVMValueRef))                                                         \
    X(unsigned, GetTypeKind, (LLVMTypeRef))                                                        \
    X(LLVMTypeRef, IntTypeInContext, (LLVMContextRef, unsigned))                                   \
    X(unsigned, GetIntTypeWidth, (LLVMTypeRef))                                                    \
    X(unsigned, GetPointerAddressSpace, (LLVMTypeRef))                                             \
    X(unsigned, GetVectorSize, (LLVMTypeRef))                                                      \
    X(uint64_t, GetArrayLength2, (LLVMTypeRef))                                                    \
    X(LLVMTypeRef, GetElementType, (LLVMTypeRef))                                                  \
    X(LLVMTypeRef, GetReturnType, (LLVMTypeRef))                                                   \
    X(unsigned, CountStructElementTypes, (LLVMTypeRef))                                            \
    X(LLVMTypeRef, StructGetTypeAtIndex, (LLVMTypeRef, unsigned))                                  \
    X(LLVMTargetDataRef, GetModuleDataLayout, (LLVMModuleRef))                                     \
    X(unsigned long long, ABISizeOfType, (LLVMTargetDataRef, LLVMTypeRef))                         \
    X(unsigned long long, OffsetOfElement, (LLVMTargetDataRef, LLVMTypeRef, unsigned))             \
                                                                                                   \
    X(void, RemoveCallSiteEnumAttribute, (LLVMValueRef, unsigned, unsigned))                       \
    X(unsigned, GetMDKindIDInContext, (LLVMContextRef, const char *, unsigned))                    \
    X(LLVMValueRef, GetMetadata, (LLVMValueRef, unsigned))                                         \
    X(LLVMValueMetadataEntry *, GlobalCopyAllMetadata, (LLVMValueRef, size_t *))                   \
    X(unsigned, ValueMetadataEntriesGetKind, (LLVMValueMetadataEntry *, unsigned))                 \
    X(LLVMMetadataRef, ValueMetadataEntriesGetMetadata, (LLVMValueMetadataEntry *, unsigned))      \
    X(void, DisposeValueMetadataEntries, (LLVMValueMetadataEntry *))                               \
    X(LLVMValueRef, MetadataAsValue, (LLVMContextRef, LLVMMetadataRef))                            \
    X(LLVMMetadataRef, ValueAsMetadata, (LLVMValueRef))                                            \
    X(unsigned, GetMDNodeNumOperands, (LLVMValueRef))                                              \
    X(const char *, GetMDString, (LLVMValueRef, unsigned *))                                       \
    X(uint16_t, GetDINodeTag, (LLVMMetadataRef))                                                   \
    X(uint64_t, DITypeGetSizeInBits, (LLVMMetadataRef))                                            \
    X(LLVMMetadataRef, InstructionGetDebugLoc, (LLVMValueRef))                                     \
    X(unsigned, DILocationGetLine, (LLVMMetadataRef))                                              \
    X(LLVMMetadataRef, DILocationGetScope, (LLVMMetadataRef))                                      \
    X(LLVMMetadataRef, DILocationGetInlinedAt, (LLVMMetadataRef))                                  \
    X(LLVMMetadataRef, DIScopeGetFile, (LLVMMetadataRef))                                          \
    X(const char *, DIFileGetFilename, (LLVMMetadataRef, unsigned *))
// clang-format on

enum {
#define X(name, value) WF_LLVM_##name = (value),
    WF_LLVM_CONSTANTS(X)
#undef X
};

/* The address spaces of clang's NVPTX target, which all three languages are compiled for. */
enum { WF_LLVM_SHARED_SPACE = 3 };

typedef struct wf_llvm_api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define X(result, name, parameters) result(*name) parameters;
    WF_LLVM_FUNCTIONS(X)
#undef X
} wf_llvm_api;

/* Valid once wf_load_llvm() has succeeded. */
extern wf_llvm_api wf_llvm;

/* Opens the library of this major version that was installed with the program `clang`. A process
 * keeps the first one that it opens. */
weft_status wf_load_llvm(const char *clang, unsigned version);

#define WF_EACH_BLOCK(block, function)                                                             \
    for (LLVMBasicBlockRef(block) = wf_llvm.GetFirstBasicBlock(function); (block);                 \
         (block) = wf_llvm.GetNextBasicBlock(block))
#define WF_EACH_INSTRUCTION(inst, block)                                                           \
    for (LLVMValueRef(inst) = wf_llvm.GetFirstInstruction(block); (inst);                          \
         (inst) = wf_llvm.GetNextInstruction(inst))
#define WF_EACH_FUNCTION(function, module)                                                         \
    for (LLVMValueRef(function) = wf_llvm.GetFirstFunction(module); (function);                    \
         (function) = wf_llvm.GetNextFunction(function))

const char *wf_llvm_name(LLVMValueRef value);
/* The opcode of an instruction or a constant expression, and 0 for any other value. */
unsigned wf_llvm_opcode(LLVMValueRef value);
unsigned wf_llvm_attribute(const char *name);
/* The name of the function that an instruction calls directly, or "". */
const char *wf_llvm_callee(LLVMValueRef inst);

/* Metadata nodes, as values. Each of these takes null, and gives null for what is missing. */
LLVMValueRef wf_llvm_attachment(LLVMContextRef context, LLVMValueRef global, const char *kind);
LLVMValueRef wf_llvm_node_operand(LLVMValueRef node, unsigned n);
const char *wf_llvm_node_text(LLVMValueRef node, unsigned n);
/* What the source calls a function or a variable, or failing that its symbol. */
const char *wf_llvm_source_name(LLVMContextRef context, LLVMValueRef global);

#endif
