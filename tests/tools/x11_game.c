/*
 * A game as far as X can tell: a red window that presents at a fixed period. It prints a line for
 * what happens to it: "ready WINDOW", "key CODE", "button X Y", "focus-in", "focus-out", "grabbed"
 * and "frame NS". SIGUSR1 makes it replace its window, and SIGUSR2 raise it.
 *
 *   --geometry WxH+X+Y   the default is the whole screen
 *   --fullscreen         asks the window manager for that
 *   --unmanaged          override-redirect
 *   --focus, --grab      takes the keyboard focus; grabs the keyboard
 *   --period MS          0, the default, presents nothing
 *   --slow-every N, --slow MS
 *   --child              presents in a child window
 *   --offscreen          presents in a window under a dummy parent, as Wine does
 *   --damage             draws straight into its window, as drivers without Present do
 *   --pause-unfocused    draws nothing while another window has the focus
 *   --frames N           exits after so many
 */
#include "input/x11.h"

#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <xcb/present.h>

enum { RED = 0xff0000, FRAME_SIZE = 16 };

struct game {
	struct x11 x11;
	xcb_rectangle_t area;
	int is_fullscreen, is_unmanaged, takes_focus, grabs, has_child;
	int is_offscreen, draws_directly, pauses_unfocused;
	int64_t period_ns, slow_ns, slow_every, frame_limit;
	xcb_window_t window, canvas;
	xcb_pixmap_t frame;
	xcb_gcontext_t context;
	int64_t frames, presented_ns, due_ns;
};

static bool parse_arguments(struct game *game, int argc, char **argv)
{
	const struct option options[] = {
		{ "geometry", required_argument, NULL, 'g' },
		{ "period", required_argument, NULL, 'p' },
		{ "slow", required_argument, NULL, 's' },
		{ "slow-every", required_argument, NULL, 'e' },
		{ "frames", required_argument, NULL, 'f' },
		{ "fullscreen", no_argument, &game->is_fullscreen, true },
		{ "unmanaged", no_argument, &game->is_unmanaged, true },
		{ "focus", no_argument, &game->takes_focus, true },
		{ "grab", no_argument, &game->grabs, true },
		{ "child", no_argument, &game->has_child, true },
		{ "offscreen", no_argument, &game->is_offscreen, true },
		{ "damage", no_argument, &game->draws_directly, true },
		{ "pause-unfocused", no_argument, &game->pauses_unfocused, true },
		{ 0 },
	};
	xcb_rectangle_t *area = &game->area;

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option == 'p')
			game->period_ns = (int64_t)(strtod(optarg, NULL) * NS_PER_MS);
		else if (option == 's')
			game->slow_ns = (int64_t)(strtod(optarg, NULL) * NS_PER_MS);
		else if (option == 'e')
			game->slow_every = strtol(optarg, NULL, 10);
		else if (option == 'f')
			game->frame_limit = strtol(optarg, NULL, 10);
		else if (option == '?' ||
			 (option == 'g' && sscanf(optarg, "%hux%hu+%hd+%hd", &area->width,
						  &area->height, &area->x, &area->y) != 4))
			return false;
	}
	return optind == argc;
}

static xcb_window_t create_window(struct game *game, xcb_window_t parent, xcb_rectangle_t area,
				  uint32_t events)
{
	xcb_window_t window = xcb_generate_id(game->x11.xcb);

	xcb_create_window(game->x11.xcb, XCB_COPY_FROM_PARENT, window, parent, area.x, area.y,
			  area.width, area.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
			  XCB_COPY_FROM_PARENT,
			  XCB_CW_BACK_PIXEL | XCB_CW_OVERRIDE_REDIRECT | XCB_CW_EVENT_MASK,
			  (uint32_t[]){ RED, game->is_unmanaged, events });
	return window;
}

static xcb_window_t create_offscreen_window(struct game *game)
{
	xcb_connection_t *xcb = game->x11.xcb;
	xcb_window_t dummy =
		create_window(game, game->x11.screen->root, (xcb_rectangle_t){ -1, -1, 1, 1 }, 0);
	xcb_window_t window = create_window(
		game, dummy, (xcb_rectangle_t){ 0, 0, game->area.width, game->area.height }, 0);

	xcb_change_window_attributes(xcb, dummy, XCB_CW_OVERRIDE_REDIRECT, (uint32_t[]){ true });
	xcb_map_window(xcb, window);
	xcb_map_window(xcb, dummy);
	return window;
}

static void open_window(struct game *game)
{
	xcb_connection_t *xcb = game->x11.xcb;
	xcb_atom_t fullscreen = x11_atom(&game->x11, "_NET_WM_STATE_FULLSCREEN");
	/* ICCCM's size hints, of which only "the user chose the position" is set. */
	const uint32_t size_hints[18] = { 1 };

	game->window = create_window(game, game->x11.screen->root, game->area,
				     XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_BUTTON_PRESS |
					     XCB_EVENT_MASK_FOCUS_CHANGE |
					     XCB_EVENT_MASK_STRUCTURE_NOTIFY);
	game->canvas = game->window;
	if (game->has_child)
		game->canvas = create_window(
			game, game->window,
			(xcb_rectangle_t){ 0, 0, game->area.width, game->area.height }, 0);
	if (game->is_offscreen)
		game->canvas = create_offscreen_window(game);
	xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, game->window, XCB_ATOM_WM_NORMAL_HINTS,
			    XCB_ATOM_WM_SIZE_HINTS, 32, ARRAY_LENGTH(size_hints), size_hints);
	if (game->is_fullscreen)
		xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, game->window,
				    x11_atom(&game->x11, "_NET_WM_STATE"), XCB_ATOM_ATOM, 32, 1,
				    &fullscreen);
	xcb_map_subwindows(xcb, game->window);
	xcb_map_window(xcb, game->window);
}

static void draw_frame(struct game *game)
{
	xcb_connection_t *xcb = game->x11.xcb;
	xcb_gcontext_t context = xcb_generate_id(xcb);

	game->context = context;
	game->frame = xcb_generate_id(xcb);
	xcb_create_pixmap(xcb, game->x11.screen->root_depth, game->frame, game->x11.screen->root,
			  FRAME_SIZE, FRAME_SIZE);
	xcb_create_gc(xcb, context, game->frame, XCB_GC_FOREGROUND, (uint32_t[]){ RED });
	xcb_poly_fill_rectangle(xcb, game->frame, context, 1,
				&(xcb_rectangle_t){ 0, 0, FRAME_SIZE, FRAME_SIZE });
}

/* A late frame shortens the next ones, so that the mean holds on a busy machine. */
static void present(struct game *game)
{
	int64_t now_ns = monotonic_ns();

	if (game->draws_directly)
		xcb_poly_fill_rectangle(
			game->x11.xcb, game->canvas, game->context, 1,
			&(xcb_rectangle_t){ 0, 0, game->area.width, game->area.height });
	else
		xcb_present_pixmap(game->x11.xcb, game->canvas, game->frame, 0, XCB_NONE, XCB_NONE,
				   0, 0, XCB_NONE, XCB_NONE, XCB_NONE, XCB_PRESENT_OPTION_ASYNC, 0,
				   0, 0, 0, NULL);
	xcb_flush(game->x11.xcb);
	if (game->frames++)
		printf("frame %lld\n", (long long)(now_ns - game->presented_ns));
	game->presented_ns = now_ns;
	game->due_ns += game->slow_every && game->frames % game->slow_every == 0 ? game->slow_ns
										 : game->period_ns;
}

static void take_keyboard(struct game *game)
{
	xcb_connection_t *xcb = game->x11.xcb;

	if (game->takes_focus)
		xcb_set_input_focus(xcb, XCB_INPUT_FOCUS_NONE, game->window, XCB_CURRENT_TIME);
	if (!game->grabs)
		return;

	xcb_grab_keyboard_cookie_t cookie =
		xcb_grab_keyboard(xcb, false, game->window, XCB_CURRENT_TIME, XCB_GRAB_MODE_ASYNC,
				  XCB_GRAB_MODE_ASYNC);
	xcb_grab_keyboard_reply_t *grab = x11_reply(&game->x11, cookie.sequence);

	if (grab && grab->status == XCB_GRAB_STATUS_SUCCESS)
		puts("grabbed");
	free(grab);
}

static void take_event(struct game *game, const xcb_generic_event_t *event)
{
	const xcb_button_press_event_t *press = (const void *)event;

	switch (event->response_type) {
	case XCB_MAP_NOTIFY:
		take_keyboard(game);
		x11_sync(&game->x11);
		printf("ready %u\n", game->window);
		game->due_ns = game->period_ns ? monotonic_ns() : 0;
		break;
	case XCB_KEY_PRESS:
		printf("key %d\n", press->detail);
		break;
	case XCB_BUTTON_PRESS:
		printf("button %d %d\n", press->root_x, press->root_y);
		break;
	case XCB_FOCUS_IN:
		puts("focus-in");
		if (game->pauses_unfocused)
			game->due_ns = monotonic_ns();
		break;
	case XCB_FOCUS_OUT:
		puts("focus-out");
		if (game->pauses_unfocused)
			game->due_ns = 0;
		break;
	default:
		break;
	}
}

static void take_signal(struct game *game, int signal_fd)
{
	struct signalfd_siginfo arrived;

	if (read(signal_fd, &arrived, sizeof(arrived)) != sizeof(arrived))
		return;
	if (arrived.ssi_signo == SIGUSR1) {
		xcb_destroy_window(game->x11.xcb, game->window);
		open_window(game);
	} else {
		xcb_configure_window(game->x11.xcb, game->window, XCB_CONFIG_WINDOW_STACK_MODE,
				     (uint32_t[]){ XCB_STACK_MODE_ABOVE });
		x11_sync(&game->x11);
		puts("raised");
	}
}

static void play(struct game *game, int signal_fd)
{
	xcb_connection_t *xcb = game->x11.xcb;

	while (!xcb_connection_has_error(xcb) &&
	       (!game->frame_limit || game->frames < game->frame_limit)) {
		take_signal(game, signal_fd);
		if (game->due_ns && monotonic_ns() >= game->due_ns)
			present(game);
		xcb_flush(xcb);
		for (xcb_generic_event_t *event; (event = xcb_poll_for_event(xcb)); free(event))
			take_event(game, event);

		struct pollfd fds[] = { { xcb_get_file_descriptor(xcb), POLLIN, 0 },
					{ signal_fd, POLLIN, 0 } };
		int64_t left_ns = max_i64(game->due_ns - monotonic_ns(), 0);
		struct timespec left = { left_ns / NS_PER_S, left_ns % NS_PER_S };

		ppoll(fds, ARRAY_LENGTH(fds), game->due_ns ? &left : NULL, NULL);
	}
}

int main(int argc, char **argv)
{
	struct game game = { 0 };
	struct error error;
	sigset_t signals;

	if (!x11_connect(&game.x11, NULL, &error)) {
		fprintf(stderr, "%s\n", error.text);
		return EXIT_FAILURE;
	}
	game.area.width = game.x11.screen->width_in_pixels;
	game.area.height = game.x11.screen->height_in_pixels;
	if (!parse_arguments(&game, argc, argv))
		return EXIT_USAGE;
	setvbuf(stdout, NULL, _IOLBF, 0);
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGUSR2);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	draw_frame(&game);
	open_window(&game);
	play(&game, signalfd(-1, &signals, SFD_NONBLOCK));
	x11_disconnect(&game.x11);
	return EXIT_SUCCESS;
}
