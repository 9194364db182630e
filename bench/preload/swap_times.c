/* Preloaded, it writes the time of each glXSwapBuffers to descriptor 9: a game's own frame count.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

void glXSwapBuffers(void *display, unsigned long drawable);

void glXSwapBuffers(void *display, unsigned long drawable)
{
	static void (*swap)(void *, unsigned long);
	static FILE *out;
	struct timespec now;

	if (!swap) {
		*(void **)&swap = dlsym(RTLD_NEXT, "glXSwapBuffers");
		out = fdopen(9, "w");
	}
	swap(display, drawable);
	clock_gettime(CLOCK_MONOTONIC, &now);
	fprintf(out, "%lld.%09ld\n", (long long)now.tv_sec, now.tv_nsec);
}
