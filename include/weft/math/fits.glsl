// Part of weft/math.glsl. include/fit_math.py writes this file.

// Each of these constants is the sum of its parts.
#define WEFT_PI_1 WEFT_PICK(3.14159274e+00f, 3.141592653589793lf)
#define WEFT_PI_2 WEFT_PICK(-8.74227766e-08f, 1.2246467991473532e-16lf)
#define WEFT_LN10_1 WEFT_PICK(2.30258512e+00f, 2.302585092994046lf)
#define WEFT_LN10_2 WEFT_PICK(-3.19754356e-08f, -2.1707562233822494e-16lf)
#define WEFT_TWO_THIRDS_1 WEFT_PICK(6.66666687e-01f, 0.6666666666666666lf)
#define WEFT_TWO_THIRDS_2 WEFT_PICK(-1.98682155e-08f, 3.700743415417188e-17lf)
#define WEFT_LGAMMA_SLOPE_1 WEFT_PICK(4.22784328e-01f, 0.42278433509846713lf)
#define WEFT_LGAMMA_SLOPE_2 WEFT_PICK(6.63777389e-09f, 4.942915152430645e-18lf)
// All but the last part of these are short, so that their products are exact.
#define WEFT_LN2_1 WEFT_PICK(6.93145752e-01f, 0.6931471805601177lf)
#define WEFT_LN2_2 WEFT_PICK(1.42860677e-06f, -1.7239444525614835e-13lf)
#define WEFT_LOG10_2_1 WEFT_PICK(3.01025391e-01f, 0.3010299956640665lf)
#define WEFT_LOG10_2_2 WEFT_PICK(4.60503907e-06f, -8.532344317057107e-14lf)
#define WEFT_LOG2_E_1 WEFT_PICK(1.44287109e+00f, 1.4426950514316559lf)
#define WEFT_LOG2_E_2 WEFT_PICK(-1.76052854e-04f, -1.0542692476429138e-08lf)
#define WEFT_LOG10_E_1 WEFT_PICK(4.34326172e-01f, 0.4342944845557213lf)
#define WEFT_LOG10_E_2 WEFT_PICK(-3.16899714e-05f, -2.6524694553078553e-09lf)
#define WEFT_RIGHT_ANGLE_1 WEFT_PICK(1.57080078e+00f, 1.5707963267341256lf)
#define WEFT_RIGHT_ANGLE_2 WEFT_PICK(-4.41074371e-06f, 6.077094383272197e-11lf)
#define WEFT_RIGHT_ANGLE_3 WEFT_PICK(-4.37139533e-08f, 6.12323399538461e-17lf)
#define WEFT_RIGHT_ANGLE_4 WEFT_PICK(2.56334407e-12f, 3.5215598651832e-27lf)

#if WEFT_BITS == 32

// The 32 bits of 1 / (2 pi) that start `place` bits after the point, for place >= -32.
uint WEFT_TURN_BITS(int place) {
    const uint words[8] = {
        0x00000000u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u,
        0x7f9458eau,
    };
    int word = (place >> 5) + 1;
    return words[word] << (place & 31) | words[word + 1] >> 1 >> (~place & 31);
}

// exp(x) = 1 + x + x^2 P(x), for x from -0.35 to 0.35.
weft_real weft_exp_fit(weft_real x) {
    weft_real p = 1.99064743e-04f;
    p = fma(p, x, 1.39421504e-03f);
    p = fma(p, x, 8.33328627e-03f);
    p = weft_horner(p, x, 4.16663401e-02f, 1.66666672e-01f, 5.00000000e-01f);
    return p;
}

// log(1 + x) = x + x^2 P(x), for x from -0.293 to 0.415.
weft_real weft_log1p_fit(weft_real x) {
    weft_real p = -7.62108117e-02f;
    p = fma(p, x, 1.29093677e-01f);
    p = fma(p, x, -1.32451788e-01f);
    p = weft_horner(p, x, 1.41810402e-01f, -1.66087598e-01f, 2.00020149e-01f);
    p = weft_horner(p, x, -2.50015974e-01f, 3.33333254e-01f, -4.99999881e-01f);
    return p;
}

// 2 atanh(a) = 2 a + a x (2 / 3 + x P(x)), where x = a^2, for x from 0 to 0.0295.
weft_real weft_atanh_fit(weft_real x) {
    weft_real p = 2.34293342e-01f;
    p = fma(p, x, 2.85466373e-01f);
    p = fma(p, x, 4.00001585e-01f);
    return p;
}

// sinh(a) = a + a x P(x), where x = a^2, for x from 0 to 1.
weft_real weft_sinh_fit(weft_real x) {
    weft_real p = 2.81712278e-06f;
    p = weft_horner(p, x, 1.98361246e-04f, 8.33335053e-03f, 1.66666672e-01f);
    return p;
}

// tanh(a) = a + a x P(x), where x = a^2, for x from 0 to 1.
weft_real weft_tanh_fit(weft_real x) {
    weft_real p = -3.55227094e-04f;
    p = weft_horner(p, x, 2.28998531e-03f, -7.93032628e-03f, 2.14758143e-02f);
    p = weft_horner(p, x, -5.38759939e-02f, 1.33322820e-01f, -3.33332926e-01f);
    return p;
}

// sin(a) = a + a x P(x), where x = a^2, for x from 0 to 0.62.
weft_real weft_sin_fit(weft_real x) {
    weft_real p = -1.95122630e-04f;
    p = fma(p, x, 8.33213609e-03f);
    p = fma(p, x, -1.66666538e-01f);
    return p;
}

// cos(a) = 1 - x / 2 + x^2 P(x), where x = a^2, for x from 0 to 0.62.
weft_real weft_cos_fit(weft_real x) {
    weft_real p = 2.44339972e-05f;
    p = fma(p, x, -1.38873258e-03f);
    p = fma(p, x, 4.16666456e-02f);
    return p;
}

// asin(a) = a + a x P(x), where x = a^2, for x from 0 to 0.25.
weft_real weft_asin_fit(weft_real x) {
    weft_real p = 4.20950390e-02f;
    p = fma(p, x, 2.42205095e-02f);
    p = weft_horner(p, x, 4.54625003e-02f, 7.49535337e-02f, 1.66667521e-01f);
    return p;
}

// atan(a) = a + a x P(x), where x = a^2, for x from 0 to 1.
weft_real weft_atan_fit(weft_real x) {
    weft_real p = -1.74485752e-03f;
    p = fma(p, x, 1.06942635e-02f);
    p = fma(p, x, -3.07629798e-02f);
    p = weft_horner(p, x, 5.75364716e-02f, -8.37856010e-02f, 1.09435663e-01f);
    p = weft_horner(p, x, -1.42625764e-01f, 1.99983910e-01f, -3.33332926e-01f);
    return p;
}

// erf(a) = a + a P(x), where x = a^2, for x from 0 to 1.
weft_real weft_erf_fit(weft_real x) {
    weft_real p = 7.88249745e-05f;
    p = weft_horner(p, x, -8.01885501e-04f, 5.18931216e-03f, -2.68543288e-02f);
    p = weft_horner(p, x, 1.12835974e-01f, -3.76126260e-01f, 1.28379166e-01f);
    return p;
}

// log(erfc(1 + x)) = P(x), for x from 0 to 3.
weft_real weft_log_erfc_fit(weft_real x) {
    weft_real p = 1.86551712e-04f;
    p = weft_horner(p, x, -1.82963570e-03f, 9.89525300e-03f, -4.15030532e-02f);
    p = weft_horner(p, x, -8.43117774e-01f, -2.63896680e+00f, -1.84960556e+00f);
    return p;
}

// (1 + 2 a) erfcx(a) = 1 + P(x), where x = (a - 3) / (a + 3), for x from -1 to 1.
weft_real weft_erfcx_fit(weft_real x) {
    weft_real p = 7.73102438e-05f;
    p = fma(p, x, -9.25451677e-05f);
    p = fma(p, x, -7.26453669e-04f);
    p = weft_horner(p, x, 1.87507912e-03f, 2.49911682e-03f, -2.37635765e-02f);
    p = weft_horner(p, x, 6.83165714e-02f, -1.19275272e-01f, 1.29644111e-01f);
    p = weft_horner(p, x, -4.75621559e-02f, -1.35621071e-01f, 2.53008068e-01f);
    return p;
}

// erfinv(a) = a + a P(x), where x = a^2, for x from 0 to 0.5625.
weft_real weft_erfinv_fit(weft_real x) {
    weft_real p = 7.68351972e-01f;
    p = weft_horner(p, x, -1.34354460e+00f, 1.17663217e+00f, -4.82997298e-01f);
    p = weft_horner(p, x, 1.95577115e-01f, 4.16018888e-02f, 8.86950791e-02f);
    p = weft_horner(p, x, 1.27457470e-01f, 2.32015416e-01f, -1.13773078e-01f);
    return p;
}

// erfcinv(exp(-a))^2 = a + P(x), where x = log(a) - 1, for x from -0.68 to 3.65.
weft_real weft_erfcinv_fit(weft_real x) {
    weft_real p = -1.17691492e-07f;
    p = fma(p, x, 1.70126384e-06f);
    p = weft_horner(p, x, -8.05976470e-06f, -1.78320454e-06f, 1.60704731e-04f);
    p = weft_horner(p, x, -4.94429085e-04f, -1.06492254e-03f, 1.17171891e-02f);
    p = weft_horner(p, x, -3.24223153e-02f, -4.78199810e-01f, -1.02823162e+00f);
    return p;
}

// lgamma(a) = (a - 1/2) log(a) - a + log(2 pi) / 2 + P(x) / a, where x = 1 / a^2, for x from 0 to 0.015625.
weft_real weft_stirling_fit(weft_real x) {
    weft_real p = 7.80046510e-04f;
    p = fma(p, x, -2.77769868e-03f);
    p = fma(p, x, 8.33333358e-02f);
    return p;
}

// lgamma(2 + x) = (1 - Euler's constant) x + x^2 P(x), for x from -0.5 to 0.5.
weft_real weft_lgamma_fit(weft_real x) {
    weft_real p = -2.53138365e-04f;
    p = fma(p, x, 5.70346892e-04f);
    p = weft_horner(p, x, -1.18624466e-03f, 2.87882681e-03f, -7.38610141e-03f);
    p = weft_horner(p, x, 2.05816310e-02f, -6.73522875e-02f, 3.22467029e-01f);
    return p;
}

#else

// The 32 bits of 1 / (2 pi) that start `place` bits after the point, for place >= -32.
uint WEFT_TURN_BITS(int place) {
    const uint words[39] = {
        0x00000000u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u,
        0x7f9458eau, 0xf7aef158u, 0x6dc91b8eu, 0x909374b8u, 0x01924bbau, 0x82746487u, 0x3f877ac7u,
        0x2c4a69cfu, 0xba208d7du, 0x4baed121u, 0x3a671c09u, 0xad17df90u, 0x4e64758eu, 0x60d4ce7du,
        0x272117e2u, 0xef7e4a0eu, 0xc7fe25ffu, 0xf7816603u, 0xfbcbc462u, 0xd6829b47u, 0xdb4d9fb3u,
        0xc9f2c26du, 0xd3d18fd9u, 0xa797fa8bu, 0x5d49eeb1u, 0xfaf97c5eu, 0xcf41ce7du, 0xe294a4bau,
        0x9afed7ecu, 0x47e35742u, 0x1580cc11u, 0xbf1edaeau,
    };
    int word = (place >> 5) + 1;
    return words[word] << (place & 31) | words[word + 1] >> 1 >> (~place & 31);
}

// exp(x) = 1 + x + x^2 P(x), for x from -0.35 to 0.35.
weft_real weft_exp_fit(weft_real x) {
    weft_real p = 2.0922471991883162e-09lf;
    p = fma(p, x, 2.511029479028517e-08lf);
    p = weft_horner(p, x, 2.7557249198838544e-07lf, 2.7557240789221584e-06lf, 2.4801587353064624e-05lf);
    p = weft_horner(p, x, 0.0001984126988931989lf, 0.0013888888888870495lf, 0.008333333333320456lf);
    p = weft_horner(p, x, 0.04166666666666669lf, 0.16666666666666677lf, 0.5lf);
    return p;
}

// 2 atanh(a) = 2 a + a x (2 / 3 + x P(x)), where x = a^2, for x from 0 to 0.0295.
weft_real weft_atanh_fit(weft_real x) {
    weft_real p = 0.13203951662978483lf;
    p = weft_horner(p, x, 0.13255966193912763lf, 0.15386795539129186lf, 0.1818178349163519lf);
    p = weft_horner(p, x, 0.22222222530633137lf, 0.2857142857003404lf, 0.4000000000000241lf);
    return p;
}

// sinh(a) = a + a x P(x), where x = a^2, for x from 0 to 1.
weft_real weft_sinh_fit(weft_real x) {
    weft_real p = 7.758898293812893e-13lf;
    p = weft_horner(p, x, 1.605725434883838e-10lf, 2.5052123214449457e-08lf, 2.755731915651442e-06lf);
    p = weft_horner(p, x, 0.00019841269841433946lf, 0.008333333333333144lf, 0.16666666666666669lf);
    return p;
}

// tanh(a) = a + a x P(x), where x = a^2, for x from 0 to 1.
weft_real weft_tanh_fit(weft_real x) {
    weft_real p = -6.217187702562251e-08lf;
    p = fma(p, x, 6.505628169685401e-07lf);
    p = fma(p, x, -3.40632285063871e-06lf);
    p = weft_horner(p, x, 1.2314349605889546e-05lf, -3.6050556178248275e-05lf, 9.473457686282224e-05lf);
    p = weft_horner(p, x, -0.0002380215072312645lf, 0.0005896079609535891lf, -0.0014557176322508218lf);
    p = weft_horner(p, x, 0.003592104706711792lf, -0.008863232301463676lf, 0.02186948824345853lf);
    p = weft_horner(p, x, -0.053968253952356667lf, 0.13333333333289263lf, -0.333333333333329lf);
    return p;
}

// sin(a) = a + a x P(x), where x = a^2, for x from 0 to 0.62.
weft_real weft_sin_fit(weft_real x) {
    weft_real p = 1.589511118771748e-10lf;
    p = fma(p, x, -2.505072822398377e-08lf);
    p = fma(p, x, 2.7557313493892043e-06lf);
    p = weft_horner(p, x, -0.00019841269829208263lf, 0.00833333333332161lf, -0.1666666666666663lf);
    return p;
}

// cos(a) = 1 - x / 2 + x^2 P(x), where x = a^2, for x from 0 to 0.62.
weft_real weft_cos_fit(weft_real x) {
    weft_real p = -1.1358663611282242e-11lf;
    p = fma(p, x, 2.087570385293721e-09lf);
    p = fma(p, x, -2.7557314205241635e-07lf);
    p = weft_horner(p, x, 2.480158728895223e-05lf, -0.0013888888888873227lf, 0.041666666666666595lf);
    return p;
}

// asin(a) = a + a x P(x), where x = a^2, for x from 0 to 0.25.
weft_real weft_asin_fit(weft_real x) {
    weft_real p = 0.03181100662565914lf;
    p = fma(p, x, -0.016074692852579425lf);
    p = fma(p, x, 0.019431898594213064lf);
    p = weft_horner(p, x, 0.006563512384336708lf, 0.01216094246176478lf, 0.013886497554714806lf);
    p = weft_horner(p, x, 0.017359577557206164lf, 0.022371766360186462lf, 0.030381958801604388lf);
    p = weft_horner(p, x, 0.04464285683594077lf, 0.0750000000032899lf, 0.16666666666665433lf);
    return p;
}

// atan(a) = a + a x P(x), where x = a^2, for x from 0 to 1.
weft_real weft_atan_fit(weft_real x) {
    weft_real p = 1.2846772263829642e-05lf;
    p = fma(p, x, -0.00014836676521874436lf);
    p = weft_horner(p, x, 0.0008137200807281578lf, -0.002834805368527133lf, 0.0070985530553516465lf);
    p = weft_horner(p, x, -0.013761249908854137lf, 0.02183575904466962lf, -0.029781383261931582lf);
    p = weft_horner(p, x, 0.03656384003559566lf, -0.042153003116592126lf, 0.04720822056054106lf);
    p = weft_horner(p, x, -0.05253069672224531lf, 0.05880425122260768lf, -0.06666386420940917lf);
    p = weft_horner(p, x, 0.07692277625415023lf, -0.09090906807586834lf, 0.11111110995575822lf);
    p = weft_horner(p, x, -0.14285714282168077lf, 0.19999999999943968lf, -0.3333333333333302lf);
    return p;
}

// erf(a) = a + a P(x), where x = a^2, for x from 0 to 1.
weft_real weft_erf_fit(weft_real x) {
    weft_real p = -7.798543850549947e-10lf;
    p = fma(p, x, 1.3721520406351094e-08lf);
    p = fma(p, x, -1.6208829856810202e-07lf);
    p = weft_horner(p, x, 1.6447471190594618e-06lf, -1.4924740785377576e-05lf, 0.00012055295112667001lf);
    p = weft_horner(p, x, -0.0008548325982543225lf, 0.005223977607269946lf, -0.026866170643256995lf);
    p = weft_horner(p, x, 0.1128379167094513lf, -0.37612638903183543lf, 0.12837916709551256lf);
    return p;
}

// log(erfc(1 + x)) = P(x), for x from 0 to 5.
weft_real weft_log_erfc_fit(weft_real x) {
    weft_real p = -4.7841387941070134e-12lf;
    p = fma(p, x, 1.1756291244225365e-10lf);
    p = fma(p, x, -1.3019201033622317e-09lf);
    p = weft_horner(p, x, 8.419664887250823e-09lf, -3.3013941449174867e-08lf, 5.7010203325599016e-08lf);
    p = weft_horner(p, x, 2.0671940943277644e-07lf, -2.134585285128484e-06lf, 9.67405896444351e-06lf);
    p = weft_horner(p, x, -2.720095113932413e-05lf, 2.6297375124214334e-05lf, 0.00023731604488850123lf);
    p = weft_horner(p, x, -0.001977901117529822lf, 0.010033825163216803lf, -0.04156109802356125lf);
    p = weft_horner(p, x, -0.8431072563594868lf, -2.6389675142347744lf, -1.8496055099332482lf);
    return p;
}

// (1 + 2 a) erfcx(a) = 1 + P(x), where x = (a - 3) / (a + 3), for x from -1 to 1.
weft_real weft_erfcx_fit(weft_real x) {
    weft_real p = 8.393734858690877e-10lf;
    p = weft_horner(p, x, 9.862533510345587e-10lf, -8.217595058711455e-09lf, -1.3312919661038687e-08lf);
    p = weft_horner(p, x, 4.1064013667940355e-08lf, 1.0183620603842736e-07lf, -1.4047654315428462e-07lf);
    p = weft_horner(p, x, -6.166011460398726e-07lf, 3.5576086684080595e-07lf, 3.472370944977168e-06lf);
    p = weft_horner(p, x, -7.308281468783614e-07lf, -2.0100542268525612e-05lf, 4.949196649968345e-06lf);
    p = weft_horner(p, x, 0.0001250993424583729lf, -0.00010515971958448065lf, -0.0007798322696543306lf);
    p = weft_horner(p, x, 0.0018886903449991718lf, 0.0025293918156939696lf, -0.02377051491717134lf);
    p = weft_horner(p, x, 0.0683080273440099lf, -0.11927366341538638lf, 0.1296451587027594lf);
    p = weft_horner(p, x, -0.0475622943534492lf, -0.13562110612458117lf, 0.25300805826972966lf);
    return p;
}

// erfinv(a) = a + a P(x), where x = a^2, for x from 0 to 0.5625.
weft_real weft_erfinv_fit(weft_real x) {
    weft_real p = 26.476687751721276lf;
    p = weft_horner(p, x, -137.11937142020017lf, 334.5342304342522lf, -507.61835239365314lf);
    p = weft_horner(p, x, 535.1068951994117lf, -414.9004357996994lf, 244.701870820788lf);
    p = weft_horner(p, x, -111.94627337850426lf, 40.23429562357271lf, -11.380078279356134lf);
    p = weft_horner(p, x, 2.574920959490431lf, -0.4244524687712652lf, 0.08972536514434495lf);
    p = weft_horner(p, x, 0.02516075750788041lf, 0.0369869151808509lf, 0.042806190706427105lf);
    p = weft_horner(p, x, 0.05173254546030464lf, 0.06495958285088613lf, 0.0865521298313062lf);
    p = weft_horner(p, x, 0.12755617530032198lf, 0.23201366653467323lf, -0.113773074547242lf);
    return p;
}

// erfcinv(exp(-a))^2 = a + P(x), where x = log(a) - 1, for x from -0.68 to 5.62.
weft_real weft_erfcinv_fit(weft_real x) {
    weft_real p = -3.75875305283798e-21lf;
    p = fma(p, x, 2.672894330191067e-19lf);
    p = weft_horner(p, x, -8.895286198028056e-18lf, 1.8366275610657025e-16lf, -2.626982597010706e-15lf);
    p = weft_horner(p, x, 2.7480348026554895e-14lf, -2.1572448316821427e-13lf, 1.2760705878112097e-12lf);
    p = weft_horner(p, x, -5.557796850393337e-12lf, 1.638998587672985e-11lf, -2.256130068092347e-11lf);
    p = weft_horner(p, x, -4.7344427133665095e-11lf, 2.790004164967397e-10lf, -5.046240789084809e-11lf);
    p = weft_horner(p, x, -3.5673703904218407e-09lf, 1.1024249444377775e-08lf, 1.6668767474553855e-08lf);
    p = weft_horner(p, x, -2.0523217142018486e-07lf, 3.714552865111196e-07lf, 1.911351529446416e-06lf);
    p = weft_horner(p, x, -1.1084713175276556e-05lf, 2.9488792306668014e-06lf, 0.00016022458910668457lf);
    p = weft_horner(p, x, -0.0004986260063626032lf, -0.0010631566933455724lf, 0.01171844922312978lf);
    p = weft_horner(p, x, -0.03242274848303631lf, -0.4781999458714006lf, -1.028231636838187lf);
    return p;
}

// lgamma(a) = (a - 1/2) log(a) - a + log(2 pi) / 2 + P(x) / a, where x = 1 / a^2, for x from 0 to 0.015625.
weft_real weft_stirling_fit(weft_real x) {
    weft_real p = 0.005067585376254391lf;
    p = weft_horner(p, x, -0.0018904619118929264lf, 0.0008414714760941705lf, -0.0005952365958109722lf);
    p = weft_horner(p, x, 0.0007936507897939822lf, -0.0027777777777740443lf, 0.08333333333333333lf);
    return p;
}

// lgamma(2 + x) = (1 - Euler's constant) x + x^2 P(x), for x from -0.5 to 0.5.
weft_real weft_lgamma_fit(weft_real x) {
    weft_real p = 2.7880013392491846e-07lf;
    p = fma(p, x, -5.802778613476589e-07lf);
    p = weft_horner(p, x, 9.199898075671394e-07lf, -1.9752214834848424e-06lf, 4.3847319318293745e-06lf);
    p = weft_horner(p, x, -9.455886169900124e-06lf, 2.0505584372896933e-05lf, -4.49238220008757e-05lf);
    p = weft_horner(p, x, 9.945767440096764e-05lf, -0.0002231549648180644lf, 0.0005096695153484373lf);
    p = weft_horner(p, x, -0.001192753901960746lf, 0.002890510331036772lf, -0.007385551028896597lf);
    p = weft_horner(p, x, 0.020580808427780335lf, -0.06735230105319635lf, 0.32246703342411326lf);
    return p;
}

#endif
