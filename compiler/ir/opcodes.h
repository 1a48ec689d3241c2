/* The instructions that a function may hold; any other is refused by name.
 *
 * In X(name, kind, first, count), `count` literal operands start at `first`. All other
 * operands are ids. */
#ifndef WEFT_COMPILER_OPCODES_H
#define WEFT_COMPILER_OPCODES_H

#include <stdint.h>

typedef enum wf_op_kind {
    WF_KIND_UNKNOWN,
    WF_KIND_PURE,       /* a result that depends on the operands alone */
    WF_KIND_READ,       /* a result that depends on memory */
    WF_KIND_SUBGROUP,   /* a result that depends on other invocations */
    WF_KIND_ATOMIC,     /* a result and an effect */
    WF_KIND_EFFECT,     /* no result */
    WF_KIND_TERMINATOR, /* no result; ends a block */
    WF_KIND_DECLARATION,
} wf_op_kind;

#define WF_REST 0xffff

// clang-format off
#define WF_PURE_OPCODES(X)                                                                         \
    X(AccessChain) X(PtrAccessChain) X(PtrEqual) X(PtrNotEqual) X(PtrDiff) X(Phi) X(Select)        \
    X(VectorExtractDynamic) X(VectorInsertDynamic) X(CompositeConstruct) X(Transpose)              \
    X(ConvertFToU) X(ConvertFToS) X(ConvertSToF) X(ConvertUToF) X(UConvert) X(SConvert)            \
    X(FConvert) X(QuantizeToF16) X(Bitcast)                                                        \
    X(SNegate) X(IAdd) X(ISub) X(IMul) X(UDiv) X(SDiv) X(UMod) X(SRem) X(SMod)                     \
    X(IAddCarry) X(ISubBorrow) X(UMulExtended) X(SMulExtended)                                     \
    X(FNegate) X(FAdd) X(FSub) X(FMul) X(FDiv) X(FRem) X(FMod) X(IsNan) X(IsInf)                   \
    X(VectorTimesScalar) X(MatrixTimesScalar) X(VectorTimesMatrix) X(MatrixTimesVector)            \
    X(MatrixTimesMatrix) X(OuterProduct) X(Dot)                                                    \
    X(Any) X(All) X(LogicalEqual) X(LogicalNotEqual) X(LogicalOr) X(LogicalAnd) X(LogicalNot)      \
    X(IEqual) X(INotEqual) X(UGreaterThan) X(SGreaterThan) X(UGreaterThanEqual)                    \
    X(SGreaterThanEqual) X(ULessThan) X(SLessThan) X(ULessThanEqual) X(SLessThanEqual)             \
    X(FOrdEqual) X(FUnordEqual) X(FOrdNotEqual) X(FUnordNotEqual) X(FOrdLessThan)                  \
    X(FUnordLessThan) X(FOrdGreaterThan) X(FUnordGreaterThan) X(FOrdLessThanEqual)                 \
    X(FUnordLessThanEqual) X(FOrdGreaterThanEqual) X(FUnordGreaterThanEqual)                       \
    X(ShiftRightLogical) X(ShiftRightArithmetic) X(ShiftLeftLogical) X(BitwiseOr) X(BitwiseXor)    \
    X(BitwiseAnd) X(Not) X(BitFieldInsert) X(BitFieldSExtract) X(BitFieldUExtract) X(BitReverse)   \
    X(BitCount) X(ConvertUToPtr)

#define WF_ATOMIC_OPCODES(X)                                                                       \
    X(AtomicLoad) X(AtomicExchange) X(AtomicCompareExchange) X(AtomicIIncrement)                   \
    X(AtomicIDecrement) X(AtomicIAdd) X(AtomicISub) X(AtomicSMin) X(AtomicUMin) X(AtomicSMax)      \
    X(AtomicUMax) X(AtomicAnd) X(AtomicOr) X(AtomicXor) X(AtomicFAddEXT) X(AtomicFMinEXT)          \
    X(AtomicFMaxEXT)

/* These and the reductions have names that start with GroupNonUniform. */
#define WF_SUBGROUP_OPCODES(X)                                                                     \
    X(Elect) X(All) X(Any) X(AllEqual) X(Broadcast) X(BroadcastFirst) X(Ballot) X(InverseBallot)   \
    X(BallotBitExtract) X(BallotFindLSB) X(BallotFindMSB) X(Shuffle) X(ShuffleXor) X(ShuffleUp)    \
    X(ShuffleDown) X(QuadBroadcast) X(QuadSwap) X(RotateKHR)

/* (scope, literal group operation, value, optional cluster size) */
#define WF_REDUCTION_OPCODES(X)                                                                    \
    X(BallotBitCount) X(IAdd) X(FAdd) X(IMul) X(FMul) X(SMin) X(UMin) X(FMin) X(SMax) X(UMax)      \
    X(FMax) X(BitwiseAnd) X(BitwiseOr) X(BitwiseXor) X(LogicalAnd) X(LogicalOr) X(LogicalXor)

#define WF_OTHER_OPCODES(X)                                                                        \
    X(VectorShuffle, PURE, 2, WF_REST) X(CompositeExtract, PURE, 1, WF_REST)                       \
    X(CompositeInsert, PURE, 2, WF_REST)                                                           \
    X(SDot, PURE, 2, 1) X(UDot, PURE, 2, 1) X(SUDot, PURE, 2, 1)                                   \
    X(SDotAccSat, PURE, 3, 1) X(UDotAccSat, PURE, 3, 1) X(SUDotAccSat, PURE, 3, 1)                 \
    X(Load, READ, 0, 0) X(Store, EFFECT, 0, 0) X(AtomicStore, EFFECT, 0, 0)                        \
    X(ControlBarrier, EFFECT, 0, 0) X(MemoryBarrier, EFFECT, 0, 0)                                 \
    X(Label, EFFECT, 0, 0) X(LoopMerge, EFFECT, 2, WF_REST) X(SelectionMerge, EFFECT, 1, 1)        \
    X(Branch, TERMINATOR, 0, 0) X(BranchConditional, TERMINATOR, 0, 0) X(Switch, TERMINATOR, 0, 0) \
    X(Return, TERMINATOR, 0, 0) X(Unreachable, TERMINATOR, 0, 0)                                   \
    X(Variable, DECLARATION, 0, 1) X(Undef, DECLARATION, 0, 0)                                     \
    X(Constant, DECLARATION, 0, WF_REST) X(ConstantTrue, DECLARATION, 0, 0)                        \
    X(ConstantFalse, DECLARATION, 0, 0) X(ConstantComposite, DECLARATION, 0, 0)                    \
    X(ConstantNull, DECLARATION, 0, 0)                                                             \
    X(TypeVoid, DECLARATION, 0, 0) X(TypeBool, DECLARATION, 0, 0) X(TypeInt, DECLARATION, 0, 2)    \
    X(TypeFloat, DECLARATION, 0, 2) X(TypeVector, DECLARATION, 1, 1)                               \
    X(TypeMatrix, DECLARATION, 1, 1) X(TypeArray, DECLARATION, 0, 0)                               \
    X(TypeStruct, DECLARATION, 0, 0) X(TypePointer, DECLARATION, 0, 1)                             \
    X(TypeRuntimeArray, DECLARATION, 0, 0) X(Capability, DECLARATION, 0, 1)                        \
    X(Decorate, DECLARATION, 1, WF_REST) X(MemberDecorate, DECLARATION, 1, WF_REST)

/* The WF_OP_ opcodes of ir.h, as X(opcode, name, kind, first, count). */
#define WF_EXTRA_OPCODES(X)                                                                        \
    X(TYPE_COOPERATIVE, TypeCooperativeMatrixKHR, DECLARATION, 0, 0)                               \
    X(COOPERATIVE_LOAD, CooperativeMatrixLoadKHR, READ, 0, 0)                                      \
    X(COOPERATIVE_STORE, CooperativeMatrixStoreKHR, EFFECT, 0, 0)                                  \
    X(COOPERATIVE_MUL_ADD, CooperativeMatrixMulAddKHR, SUBGROUP, 3, 1)                             \
    X(COOPERATIVE_LENGTH, CooperativeMatrixLengthKHR, PURE, 0, 0)                                  \
    X(GLSL, GLSL, PURE, 0, 1) X(BUILTIN, BuiltIn, PURE, 0, 2)                                      \
    X(INTRINSIC, Intrinsic, EFFECT, 0, 1) X(PLACE, Place, PURE, 0, 2)                              \
    X(TEXTURE_SAMPLE, TextureSample, READ, 0, 1)                                                   \
    X(ARRAY_LENGTH, ArrayLength, PURE, 1, 1) X(PRINT, Print, EFFECT, 0, 0)                         \
    X(EXPECT, Expect, EFFECT, 0, 2) X(IMAGE_SIZE, ImageSize, READ, 0, 2)                           \
    X(IMAGE_LOAD, ImageLoad, READ, 0, 2) X(IMAGE_STORE, ImageStore, EFFECT, 0, 2)                  \
    X(IMAGE_LOCATE, ImageLocate, READ, 0, 2) X(IMAGE_SAMPLE, ImageSample, READ, 0, 2)              \
    X(IMAGE_GATHER, ImageGather, READ, 0, 2) X(IMAGE_LEVELS, ImageLevels, READ, 0, 2)
// clang-format on

wf_op_kind wf_kind_of(uint32_t op);

#endif
