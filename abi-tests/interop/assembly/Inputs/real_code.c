/* Calls into the parts of the system's libraries that are written in assembly. */
#include "real_code.h"

#include <fenv.h>
#include <gmp.h>
#include <math.h>
#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/obj_mac.h>
#include <setjmp.h>
#include <stdlib.h>
#include <wchar.h>
#include <zlib.h>

#include "require.h"

#define EACH(i, array, in_full, sampled)                                                           \
  for (size_t i = 0; (i) < ((in_full) ? sizeof(array) / sizeof *(array) : (sampled)); (i)++)

static unsigned char input[8192], output[8192 + 256];
static volatile double sink;

static void fill_input(size_t size) {
  for (size_t i = 0; i < size; i++)
    input[i] = (unsigned char)('a' + i * i % 23);
}

static void strings(bool in_full) {
  static const size_t sizes[] = {3, 40, 300, 1, 8, 17, 33, 70, 130, 700, 5000};
  EACH(i, sizes, in_full, 3) {
    const size_t size = sizes[i];
    char *text = memset(input + i, 'x', size), *copy = (char *)output + 3 * i;
    text[size] = '\0';
    REQUIRE(strlen(text) == size && strnlen(text, 9000) == size);
    REQUIRE(strcmp(strcpy(copy, text), text) == 0 && strncmp(text, copy, size) == 0);
    REQUIRE(strcasecmp(text, copy) == 0 && strncasecmp(text, copy, size) == 0);
    REQUIRE(memcmp(memmove(copy + 1, copy, size), text, size) == 0);
    REQUIRE(stpncpy(copy, text, size + 9) == copy + size && strncat(copy, "yz", 1) == copy);
    REQUIRE(!strchr(text, 'y') && !strrchr(text, 'y') && !memchr(text, 'y', size));
    REQUIRE(!memrchr(text, 'y', size) && strstr(copy, "xy") && strcspn(text, "yz") == size);
    static wchar_t wide[5001];
    wmemset(wide, L'x', size)[size] = 0;
    REQUIRE(wcslen(wide) == size && !wcschr(wide, L'y') && wcscmp(wide, L"y") < 0);
  }
  jmp_buf place;
  if (_setjmp(place) == 0)
    _longjmp(place, 1);
}

static void mathematics(bool in_full) {
  static const double numbers[] = {0.3, 41.5, 1e22, -7.25, 1e-310, INFINITY, 0.999999};
  EACH(i, numbers, in_full, 3) {
    const double x = numbers[i];
    sink = sin(x) + tan(x) + exp(x) + log(x) + pow(x, 1.7) + atan2(x, 3) + fmod(x, 0.7) + erf(x);
    sink = (double)(expl(x) + logl(x) + powl(x, 1.7L) + log1pl(x) + expm1l(x) + fmodl(x, 0.7L) +
                    sinl(x) + floorl(x) + scalbl(x, 3) + remainderl(x, 3) + exp2l(x));
    sink = sinf((float)x) + powf((float)x, 3) + lgamma(x) + nearbyint(x);
    feclearexcept(FE_ALL_EXCEPT);
  }
}

static void compression(bool in_full) {
  const size_t size = in_full ? sizeof input : 200;
  fill_input(size);
  sink = (double)(crc32(0, input, (uInt)size) + adler32(1, input, (uInt)size));
  z_stream stream = {
      .next_in = input, .avail_in = (uInt)size, .next_out = output, .avail_out = sizeof output};
  REQUIRE(deflateInit2(&stream, 6, Z_DEFLATED, 9, 1, Z_DEFAULT_STRATEGY) == Z_OK);
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END && deflateEnd(&stream) == Z_OK);
  uLongf restored = sizeof input;
  REQUIRE(uncompress(input, &restored, output, stream.total_out) == Z_OK && restored == size);
}

static void big_numbers(bool in_full) {
  static const unsigned exponents[] = {90, 400, 20, 3000};
  EACH(i, exponents, in_full, 2) {
    mpz_t a, b, c;
    mpz_inits(a, b, c, NULL);
    mpz_ui_pow_ui(a, 7, exponents[i]);
    mpz_ui_pow_ui(b, 3, exponents[i]);
    mpz_mul(c, a, b);
    mpz_tdiv_q(c, c, b);
    REQUIRE(mpz_cmp(a, c) == 0 && mpz_popcount(a) > 0 && mpz_fdiv_ui(a, 49) == 0);
    mpz_powm_ui(c, b, 5, a);
    mpz_sqrt(c, a);
    mpz_gcd(c, a, b);
    REQUIRE(mpz_cmp_ui(c, 1) == 0);
    mpz_clears(a, b, c, NULL);
  }
}

static void ciphers(bool in_full) {
  static const char *const names[] = {
      "AES-128-GCM", "ChaCha20-Poly1305", "AES-256-CBC",      "AES-128-CTR", "AES-256-XTS",
      "AES-128-OCB", "AES-192-ECB",       "CAMELLIA-128-CBC", "AES-256-GCM", "DES-EDE3-CBC",
  };
  static const int sizes[] = {1024, 48, 4096};
  static EVP_CIPHER *fetched[sizeof names / sizeof *names];
  static const unsigned char key[64] = "a key whose two halves differ, as XTS asks";
  EACH(i, names, in_full, 3) {
    REQUIRE(fetched[i] != NULL || (fetched[i] = EVP_CIPHER_fetch(NULL, names[i], NULL)) != NULL);
    for (int encrypts = 0; encrypts < 2; encrypts++)
      EACH(j, sizes, in_full, 1) {
        EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
        int written;
        REQUIRE(EVP_CipherInit_ex(context, fetched[i], NULL, key, key, encrypts));
        REQUIRE(EVP_CipherUpdate(context, output, &written, input, sizes[j]) && written > 0);
        EVP_CIPHER_CTX_free(context);
      }
  }
}

static void digests(bool in_full) {
  static const char *const names[] = {"SHA256", "SHA512", "SHA1", "MD5", "SHA3-256", "BLAKE2b512"};
  static EVP_MD *fetched[sizeof names / sizeof *names];
  EACH(i, names, in_full, 4) {
    REQUIRE(fetched[i] != NULL || (fetched[i] = EVP_MD_fetch(NULL, names[i], NULL)) != NULL);
    REQUIRE(EVP_Digest(input, in_full ? 1500 : 260, output, NULL, fetched[i], NULL));
  }
}

static void curves(BN_CTX *context, const BIGNUM *scalar) {
  static EC_GROUP *group;
  REQUIRE(group != NULL || (group = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1)) != NULL);
  EC_POINT *point = EC_POINT_new(group);
  REQUIRE(EC_POINT_mul(group, point, scalar, EC_GROUP_get0_generator(group), scalar, context));
  EC_POINT_free(point);
  EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, input, 32);
  EVP_PKEY_CTX *exchange = EVP_PKEY_CTX_new(key, NULL);
  size_t size = sizeof output;
  REQUIRE(EVP_PKEY_derive_init(exchange) > 0 && EVP_PKEY_derive_set_peer(exchange, key) > 0);
  REQUIRE(EVP_PKEY_derive(exchange, output, &size) > 0);
  EVP_PKEY_CTX_free(exchange);
  EVP_PKEY_free(key);
}

static void public_keys(bool in_full) {
  static const int sizes[] = {32, 64, 128, 72, 256};
  fill_input(300);
  BN_CTX *context = BN_CTX_new();
  BIGNUM *base = BN_new(), *exponent = BN_bin2bn(input, 1, NULL), *modulus = BN_new();
  EACH(i, sizes, in_full, 1) {
    REQUIRE(BN_bin2bn(input, sizes[i], base) && BN_bin2bn(input + 1, sizes[i], modulus));
    REQUIRE(BN_set_bit(modulus, 0) && BN_set_bit(modulus, 8 * sizes[i] - 1));
    REQUIRE(BN_mod_exp_mont(base, base, exponent, modulus, context, NULL));
    REQUIRE(!in_full || BN_mod_exp_mont_consttime(base, base, exponent, modulus, context, NULL));
  }
  if (in_full)
    curves(context, BN_bin2bn(input, 30, exponent));
  BN_free(base), BN_free(exponent), BN_free(modulus), BN_CTX_free(context);
}

const struct real_workload real_workloads[] = {
    {"strings", strings},         {"mathematics", mathematics},
    {"compression", compression}, {"big numbers", big_numbers},
    {"ciphers", ciphers},         {"digests", digests},
    {"public keys", public_keys}, {NULL, NULL},
};
