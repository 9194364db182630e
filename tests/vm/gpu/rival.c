/*
 * Another user of the GPU, such as a screen recorder. Until SIGTERM, it rests, draws, encodes what
 * it drew, and waits for that.
 *
 *     rival rest_us=N [gpu_us=N] [encode_us=N] [turns=N] [seed=N]
 */
#include "client.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	(void)argc;
	client_start(argv, "/dev/dri/renderD128");

	struct test_gpu_point last = { timeline_create(), 0 };

	for (int64_t turn = 1; rest(setting("rest_us") * NS_PER_US); turn++) {
		int64_t draw_us = setting("gpu_us"), encode_us = setting("encode_us");

		if (draw_us)
			submit(TEST_GPU_GRAPHICS, draw_us * NS_PER_US, (struct test_gpu_point){ 0 },
			       &last);
		if (encode_us)
			submit(TEST_GPU_ENCODER, encode_us * NS_PER_US,
			       draw_us ? last : (struct test_gpu_point){ 0 }, &last);
		wait_for(last, 0);
		if (turn == setting("turns"))
			break;
	}
	print_truth();
	puts("}");
	return 0;
}
