/* The method is that of Lemire, "Number parsing at a gigabyte per second" (2021), with powers of
   ten cut to 64 bits. Whenever that leaves the rounding in doubt, strtod decides. */
#include "io/table/decimal.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POWER = 342, MOST_DIGITS = 19, LONGEST = 800, HUGE_EXPONENT = 100000 };

__extension__ typedef unsigned __int128 wide;

/* 10^q is a little over bits * 2^exponent, at index MOST_POWER + q. */
static struct {
  uint64_t bits;
  int exponent;
} powers[2 * MOST_POWER + 1];

static void fill_powers(void) {
  for (int direction = -1; direction <= 1; direction += 2) {
    wide bits = (wide)1 << 127;
    int exponent = -63;
    for (int q = 0; abs(q) <= MOST_POWER; q += direction) {
      powers[MOST_POWER + q].bits = (uint64_t)(bits >> 64);
      powers[MOST_POWER + q].exponent = exponent;
      bits = direction > 0 ? (bits >> 4) * 10 : bits / 10;
      exponent += direction > 0 ? 4 : 0;
      for (; !(bits >> 127); exponent--)
        bits <<= 1;
    }
  }
}

void sl_decimal_setup(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_powers);
}

/* digits * 10^q; false if it is too near a tie, or not a normal double. */
static inline bool scale(uint64_t digits, long q, double *value) {
  *value = 0;
  if (digits == 0 || labs(q) > MOST_POWER)
    return digits == 0;
  const int shift = __builtin_clzll(digits);
  /* The exact product lies between `high` and `high + 2`. */
  const uint64_t high = (uint64_t)((wide)(digits << shift) * powers[MOST_POWER + q].bits >> 64);
  const int spare = 10 + (int)(high >> 63);
  const uint64_t half = 1ULL << (spare - 1), rest = high & (2 * half - 1);
  const int biased = powers[MOST_POWER + q].exponent - shift + 64 + spare + 1075;
  if (half - rest <= 2 || biased < 1 || biased > 2045)
    return false;
  const uint64_t bits = ((uint64_t)(biased - 1) << 52) + (high >> spare) + (rest > half);
  memcpy(value, &bits, sizeof bits);
  return true;
}

static inline bool is_digit(char byte) {
  return (unsigned char)(byte - '0') < 10;
}

/* Appends a run of digits to `digits`, which may wrap around. */
static inline const char *read_digits(const char *text, uint64_t *digits) {
  for (; is_digit(*text); text++)
    *digits = *digits * 10 + (uint64_t)(*text - '0');
  return text;
}

/* The same, eight bytes at a time, with no branch on the length of the last few. */
static inline const char *read_many_digits(const char *text, uint64_t *digits) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  for (int count = 8; count == 8; text += count) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word ^= 0x3030303030303030;
    const uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
    count = others ? __builtin_ctzll(others) / 8 : 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *digits = *digits * tens[count] + (uint32_t)(word * 10000 + (word >> 32));
  }
  return text;
#else
  return read_digits(text, digits);
#endif
}

static inline const char *read_exponent(const char *text, long *exponent) {
  if ((*text | 0x21) != 'e') /* d, D, e or E */
    return text;
  const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
  if (!is_digit(*at))
    return text;
  long size = 0;
  for (; is_digit(*at); at++)
    size = size < HUGE_EXPONENT ? size * 10 + (*at - '0') : size;
  *exponent += text[1] == '-' ? -size : size;
  return at;
}

/* The digits from `text` to `end`, whatever mark is among them, times 10^q. Digits past the
   longest that can decide a tie count only by being zero or not. */
static double read_slowly(const char *text, const char *end, long q) {
  char plain[LONGEST + SL_DECIMAL_ROOM];
  size_t count = 0;
  for (; text < end; text++) {
    if (!is_digit(*text) || (count == 0 && *text == '0'))
      continue;
    if (count < LONGEST) {
      plain[count++] = *text;
      continue;
    }
    q++;
    if (*text != '0')
      plain[LONGEST - 1] = '1';
  }
  snprintf(plain + count, SL_DECIMAL_ROOM, "e%ld", q);
  return strtod(plain, NULL);
}

static bool fits(const char *text, const char *end, long count) {
  for (; count > MOST_DIGITS && text < end && (*text == '0' || !is_digit(*text)); text++)
    count -= *text == '0';
  return count <= MOST_DIGITS;
}

const char *sl_decimal_read(const char *text, char mark, double *value) {
  const bool negative = *text == '-';
  text += negative | (*text == '+');
  uint64_t digits = 0;
  const char *end = read_digits(text, &digits);
  long count = end - text, q = 0;
  if (*end == mark) {
    const char *fraction = end + 1;
    end = read_many_digits(fraction, &digits);
    q = fraction - end;
    count -= q;
  }
  if (count == 0)
    return NULL;
  const char *after = read_exponent(end, &q);
  double size;
  if (!fits(text, end, count) || !scale(digits, q, &size))
    size = read_slowly(text, end, q);
  *value = copysign(size, 0.5 - negative);
  return after;
}

/* Lays out digits * 10^q as %g would. */
static size_t lay_out(uint64_t digits, int q, char *text) {
  for (; digits % 10 == 0; q++)
    digits /= 10;
  char reversed[SL_DECIMAL_ROOM];
  int count = 0;
  for (; digits > 0; digits /= 10)
    reversed[count++] = (char)('0' + digits % 10);
  const int leading = count + q - 1, exponent = leading < -4 || leading > 15 ? leading : 0;
  q -= exponent;
  size_t length = 0;
  for (int place = count + q > 0 ? count + q - 1 : 0; place >= q || place >= 0; place--) {
    if (place == -1)
      text[length++] = '.';
    text[length++] = place >= q && place < q + count ? reversed[place - q] : '0';
  }
  return length + (exponent ? (size_t)sprintf(text + length, "e%+03d", exponent) : 0);
}

size_t sl_decimal_write(double value, char *text) {
  if (isnormal(value)) {
    int binary;
    const uint64_t bits = (uint64_t)ldexp(frexp(fabs(value), &binary), 64);
    const int q = (int)floor(log10(fabs(value))) - 17;
    const uint64_t eighteen = (uint64_t)((wide)bits * powers[MOST_POWER - q].bits >>
                                         (64 - binary - powers[MOST_POWER - q].exponent));
    for (int cut = 3, unit = 1000; cut > 0; cut--, unit /= 10) {
      const uint64_t digits = (eighteen + (uint64_t)unit / 2) / (uint64_t)unit;
      double back;
      if (scale(digits, q + cut, &back) && back == fabs(value)) {
        text[0] = '-';
        return (value < 0) + lay_out(digits, q + cut, text + (value < 0));
      }
    }
  }
  return (size_t)snprintf(text, SL_DECIMAL_ROOM, "%.17g", value);
}
