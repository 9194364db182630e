/* What every unit test includes: cmocka, the headers it needs first, and seeded random numbers. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "random.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
