/*
 * The address is encrypted with the block cipher Speck64/128. Unlike a table of the addresses
 * seen, that takes no memory, and unlike a plain hash it cannot be undone by trying addresses.
 */
#include "token.h"

static void mix(uint32_t *x, uint32_t *y, uint32_t key)
{
	*x = ((*x >> 8 | *x << 24) + *y) ^ key;
	*y = (*y << 3 | *y >> 29) ^ *x;
}

void token_key_init(struct token_key *key, const uint32_t secret[TOKEN_KEY_WORDS])
{
	uint32_t round_key = secret[0], rest[] = { secret[1], secret[2], secret[3] };

	for (uint32_t round = 0; round < TOKEN_ROUNDS; round++) {
		key->rounds[round] = round_key;
		mix(&rest[round % 3], &round_key, round);
	}
}

uint64_t token_of(const struct token_key *key, uint64_t address)
{
	uint32_t high = (uint32_t)(address >> 32), low = (uint32_t)address;

	if (address == 0)
		return 0;
	for (int round = 0; round < TOKEN_ROUNDS; round++)
		mix(&high, &low, key->rounds[round]);
	return ((uint64_t)high << 32 | low) & INT64_MAX;
}
