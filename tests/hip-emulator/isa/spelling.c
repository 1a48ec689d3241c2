/* Other names of RDNA 3's instructions: those of other generations, and of other encodings. */
#include "isa/decode.h"

#include <stdio.h>

typedef struct spelling {
    const char *from, *to;
} spelling;

/* Words between underscores. An empty one is dropped. */
static const spelling words[] = {
    /* Encodings, which operands and modifiers give away. */
    {"e32", ""},
    {"e64", ""},
    {"sdwa", ""},
    {"dpp", ""},
    {"dual", ""},
    /* Forms whose addend is the result's register, or that have a literal. */
    {"fmac", "fma"},
    {"fmaak", "fma"},
    {"fmamk", "fma"},
    {"mac", "mad"},
    {"madak", "mad"},
    {"madmk", "mad"},
    {"dot2c", "dot2"},
    {"dot2acc", "dot2"},
    {"dot4c", "dot4"},
    /* CDNA and RDNA 2. */
    {"byte", "b8"},
    {"ubyte", "u8"},
    {"sbyte", "i8"},
    {"short", "b16"},
    {"ushort", "u16"},
    {"sshort", "i16"},
    {"dword", "b32"},
    {"dwordx2", "b64"},
    {"dwordx3", "b96"},
    {"dwordx4", "b128"},
    {"dwordx8", "b256"},
    {"dwordx16", "b512"},
    {"read", "load"},
    {"read2", "load_2addr"},
    {"read2st64", "load_2addr_stride64"},
    {"write", "store"},
    {"write2", "store_2addr"},
    {"write2st64", "store_2addr_stride64"},
    {"wrxchg", "storexchg"},
    {"andn1", "and_not0"},
    {"andn2", "and_not1"},
    {"orn1", "or_not0"},
    {"orn2", "or_not1"},
    {"ff1", "ctz"},
    {"pkrtz", "pk_rtz"},
    /* RDNA 4. */
    {"num", ""},
};

/* Whole names, after their words have been replaced. */
static const spelling names[] = {
    /* CDNA and RDNA 2. */
    {"s_flbit_i32_b32", "s_clz_i32_u32"},
    {"s_flbit_i32_b64", "s_clz_i32_u64"},
    {"s_flbit_i32", "s_cls_i32"},
    {"s_flbit_i32_i64", "s_cls_i32_i64"},
    {"v_ffbh_u32", "v_clz_i32_u32"},
    {"v_ffbh_i32", "v_cls_i32"},
    {"v_ffbl_b32", "v_ctz_i32_b32"},
    {"v_add_u16", "v_add_nc_u16"},
    {"v_sub_u16", "v_sub_nc_u16"},
    {"v_add_i16", "v_add_nc_i16"},
    {"v_sub_i16", "v_sub_nc_i16"},
    {"v_add_u32", "v_add_nc_u32"},
    {"v_sub_u32", "v_sub_nc_u32"},
    {"v_subrev_u32", "v_subrev_nc_u32"},
    {"v_add_i32", "v_add_nc_i32"},
    {"v_sub_i32", "v_sub_nc_i32"},
    {"v_addc_co_u32", "v_add_co_ci_u32"},
    {"v_subb_co_u32", "v_sub_co_ci_u32"},
    {"v_subbrev_co_u32", "v_subrev_co_ci_u32"},
    {"v_mad_legacy_u16", "v_mad_u16"},
    {"v_cvt_flr_i32_f32", "v_cvt_floor_i32_f32"},
    {"v_cvt_rpi_i32_f32", "v_cvt_nearest_i32_f32"},
    {"v_accvgpr_load_b32", "v_mov_b32"},
    {"v_accvgpr_store_b32", "v_mov_b32"},
    {"v_accvgpr_mov_b32", "v_mov_b32"},
    {"v_mfma_f32_16x16x4f32", "v_mfma_f32_16x16x4_f32"},
    {"v_mfma_f32_32x32x2f32", "v_mfma_f32_32x32x2_f32"},
    {"v_mfma_f64_16x16x4f64", "v_mfma_f64_16x16x4_f64"},
    {"v_mfma_f32_16x16x16f16", "v_mfma_f32_16x16x16_f16"},
    {"v_mfma_f32_32x32x8f16", "v_mfma_f32_32x32x8_f16"},
    {"v_mfma_f32_16x16x16bf16_1k", "v_mfma_f32_16x16x16_bf16"},
    {"v_mfma_f32_32x32x8bf16_1k", "v_mfma_f32_32x32x8_bf16"},
    /* RDNA 4. */
    {"s_add_co_u32", "s_add_u32"},
    {"s_sub_co_u32", "s_sub_u32"},
    {"s_add_co_i32", "s_add_i32"},
    {"s_sub_co_i32", "s_sub_i32"},
    {"s_addk_co_i32", "s_addk_i32"},
    {"s_add_co_ci_u32", "s_addc_u32"},
    {"s_sub_co_ci_u32", "s_subb_u32"},
    {"v_mad_co_u64_u32", "v_mad_u64_u32"},
    {"v_mad_co_i64_i32", "v_mad_i64_i32"},
};

static const char *look_up(const spelling *table, size_t count, const char *text) {
    for (size_t i = 0; i < count; i++) {
        if (table[i].from[0] == text[0] && strcmp(table[i].from, text) == 0) {
            return table[i].to;
        }
    }
    return text;
}

void respell(char name[MAX_NAME]) {
    char joined[4 * MAX_NAME] = "", *end = joined, *rest = name;
    for (const char *word; (word = strsep(&rest, "_"));) {
        word = look_up(words, COUNT_OF(words), word);
        end = stpcpy(*word && end > joined ? stpcpy(end, "_") : end, word);
    }
    snprintf(name, MAX_NAME, "%.*s", MAX_NAME - 1, look_up(names, COUNT_OF(names), joined));
}
