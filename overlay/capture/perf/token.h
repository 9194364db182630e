/* Stand-ins for kernel addresses: equal for equal addresses, and meaningless without the key. */
#ifndef CAPTURE_TOKEN_H
#define CAPTURE_TOKEN_H

#include <stdint.h>

enum { TOKEN_KEY_WORDS = 4, TOKEN_ROUNDS = 27 };

struct token_key {
	uint32_t rounds[TOKEN_ROUNDS];
};

void token_key_init(struct token_key *key, const uint32_t secret[TOKEN_KEY_WORDS]);

/* NULL stays 0. The top bit is clear, so a token never looks like a kernel address. */
uint64_t token_of(const struct token_key *key, uint64_t address);

#endif
