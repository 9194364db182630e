/*
 * The panel as text. A terminal is taken over, as by top, and keeps the last picture afterwards.
 * A pipe or a file gets one picture after another.
 */
#include "backends.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The other screen, with no cursor and no wrapping. */
#define TAKE_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define RETURN_SCREEN "\033[?7h\033[?25h\033[?1049l"
#define GO_HOME "\033[H"
#define CLEAR_LINE "\033[K"
#define CLEAR_BELOW "\033[J"

#define KEY_HINTS "l layout · h hide · c clients · s save · r record · q quit"
#define HIDDEN_TEXT "The panel is hidden, and measuring goes on. Press h to show it.\n"

enum { ESCAPE = 033, PLAIN_COLUMNS = 100, USUAL_COLUMNS = 80, USUAL_ROWS = 24 };

struct terminal {
	struct display base;
	FILE *out;
	int keyboard;       /* -1 unless `out` is our controlling terminal */
	bool is_screen;     /* it obeys escape sequences */
	bool is_taken;      /* we hold its screen and its keys */
	bool needs_writing; /* the screen does not show `text` */
	struct termios saved;
	struct winsize size;
	char *text; /* NULL while hidden */
	bool is_hidden;
	int failure; /* an errno */
};

static struct terminal *terminal_of(struct display *display)
{
	return CONTAINER_OF(display, struct terminal, base);
}

static void flush(struct terminal *terminal)
{
	if (fflush(terminal->out) != 0 || ferror(terminal->out))
		terminal->failure = errno ? errno : EIO;
}

/* A background job that reads keys is stopped, and one that draws spoils the shell's screen. */
static bool is_in_background(const struct terminal *terminal)
{
	pid_t foreground = terminal->keyboard < 0 ? -1 : tcgetpgrp(terminal->keyboard);

	return foreground > 0 && foreground != getpgrp();
}

/* Those that end a process unless it catches them, and that the overlay does not read itself. */
static const int fatal_signals[] = { SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,   SIGBUS,  SIGFPE, SIGSEGV,
				     SIGUSR2, SIGALRM, SIGXCPU, SIGVTALRM, SIGPROF, SIGSYS };

/* For the signal handler. A forked child has a copy, but the terminal is not its to give back. */
static volatile struct {
	const struct terminal *terminal; /* NULL unless it is taken */
	int out_fd;
	pid_t pid;
} holder;

static void give_back_and_die(int number)
{
	const struct terminal *terminal = holder.terminal;

	if (terminal && holder.pid == getpid()) {
		if (terminal->base.fd >= 0)
			tcsetattr(terminal->keyboard, TCSANOW, &terminal->saved);

		ssize_t ignored = write(holder.out_fd, RETURN_SCREEN, sizeof(RETURN_SCREEN) - 1);

		(void)ignored;
	}
	raise(number);
}

static void catch_fatal_signals(void)
{
	const struct sigaction once = { .sa_handler = give_back_and_die, .sa_flags = SA_RESETHAND };
	struct sigaction old;

	for (size_t i = 0; i < ARRAY_LENGTH(fatal_signals); i++) {
		if (sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(fatal_signals[i], &once, NULL);
	}
}

static void take(struct terminal *terminal)
{
	holder.out_fd = fileno(terminal->out);
	holder.pid = getpid();
	holder.terminal = terminal;
	catch_fatal_signals();
	if (terminal->keyboard >= 0 && tcgetattr(terminal->keyboard, &terminal->saved) == 0) {
		struct termios modes = terminal->saved;

		modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
		modes.c_cc[VMIN] = 1;
		modes.c_cc[VTIME] = 0;
		/* Ctrl+Z comes as a key, so that the screen is given back before we stop. */
		modes.c_cc[VSUSP] = _POSIX_VDISABLE;
		tcsetattr(terminal->keyboard, TCSANOW, &modes);
		terminal->base.fd = terminal->keyboard;
	}
	fputs(TAKE_SCREEN, terminal->out);
	terminal->is_taken = true;
	terminal->needs_writing = true;
}

static void give_back(struct terminal *terminal)
{
	if (!terminal->is_taken)
		return;
	fputs(RETURN_SCREEN, terminal->out);
	flush(terminal);
	if (terminal->base.fd >= 0 && !is_in_background(terminal))
		tcsetattr(terminal->keyboard, TCSANOW, &terminal->saved);
	terminal->base.fd = -1;
	terminal->is_taken = false;
	holder.terminal = NULL;
}

/* All of it, since a message on standard error may have been written over any line. */
static void write_screen(struct terminal *terminal)
{
	const char *line = terminal->text ? terminal->text : terminal->is_hidden ? HIDDEN_TEXT : "";
	char *all = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&all, &size);

	if (!stream)
		return;
	fputs(GO_HOME, stream);
	for (const char *end; (end = strchr(line, '\n')); line = end + 1)
		fprintf(stream, CLEAR_LINE "%.*s\n", (int)(end - line), line);
	fputs(CLEAR_BELOW, stream);
	fclose(stream);
	/* In one piece, so that it does not flicker. */
	flush(terminal);
	fwrite(all, 1, size, terminal->out);
	flush(terminal);
	free(all);
	terminal->needs_writing = false;
}

static void update_screen(struct terminal *terminal)
{
	if (is_in_background(terminal)) {
		give_back(terminal);
		return;
	}
	if (!terminal->is_taken)
		take(terminal);
	if (terminal->needs_writing)
		write_screen(terminal);
}

static char *draw_text(struct terminal *terminal, const struct snapshot *snapshot,
		       const struct panel_view *view)
{
	const char *no_colour = getenv("NO_COLOR");
	struct winsize size = { 0 };
	char *text = NULL;
	size_t length;
	FILE *stream = open_memstream(&text, &length);
	int columns = PLAIN_COLUMNS, rows = 0;

	if (!stream)
		return NULL;
	if (ioctl(fileno(terminal->out), TIOCGWINSZ, &size) == 0)
		columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
	/* The last row stays free, since a newline there would scroll. */
	if (terminal->is_screen)
		rows = (size.ws_row > 1 ? size.ws_row : USUAL_ROWS) - 1;
	terminal->needs_writing |= memcmp(&size, &terminal->size, sizeof(size)) != 0;
	terminal->size = size;
	panel_write_text(stream, snapshot, view, columns, rows,
			 terminal->is_screen && !(no_colour && *no_colour));
	fclose(stream);
	return text;
}

static void show(struct display *display, const struct snapshot *snapshot,
		 const struct panel_view *view)
{
	struct terminal *terminal = terminal_of(display);
	char *text = draw_text(terminal, snapshot, view);

	if (!text)
		return;
	terminal->needs_writing |= !terminal->text || strcmp(text, terminal->text) != 0;
	free(terminal->text);
	terminal->text = text;
	if (terminal->is_screen) {
		update_screen(terminal);
	} else if (terminal->needs_writing) {
		fprintf(terminal->out, "%s\n", text);
		flush(terminal);
		terminal->needs_writing = false;
	}
}

static void hide(struct display *display)
{
	struct terminal *terminal = terminal_of(display);

	free(terminal->text);
	terminal->text = NULL;
	terminal->is_hidden = true;
	terminal->needs_writing = true;
}

static uint32_t action_of(int key)
{
	switch (tolower(key)) {
	case 'l':
		return 1U << ACTION_LAYOUT;
	case 'h':
		return 1U << ACTION_TOGGLE;
	case 'c':
		return 1U << ACTION_BREAKDOWN;
	case 's':
		return 1U << ACTION_SCREENSHOT;
	case 'r':
		return 1U << ACTION_RECORD;
	case 'q':
		return 1U << ACTION_QUIT;
	default:
		return 0;
	}
}

static uint32_t read_keys(struct terminal *terminal)
{
	unsigned char keys[64];
	ssize_t count = read(terminal->keyboard, keys, sizeof(keys));
	uint32_t actions = 0;

	if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
		terminal->failure = EIO;
	/* Arrows and function keys are an escape followed by letters. */
	for (ssize_t i = 0; i < count && keys[i] != ESCAPE; i++) {
		if (keys[i] != _POSIX_VDISABLE && keys[i] == terminal->saved.c_cc[VSUSP]) {
			give_back(terminal);
			kill(0, SIGTSTP);
			update_screen(terminal);
		}
		actions |= action_of(keys[i]);
	}
	return actions;
}

static bool dispatch(struct display *display, uint32_t *actions, struct error *error)
{
	struct terminal *terminal = terminal_of(display);

	if (terminal->is_screen)
		update_screen(terminal);
	*actions = display->fd >= 0 ? read_keys(terminal) : 0;
	if (terminal->failure)
		return error_set(error, "cannot write the panel as text: %s",
				 strerror(terminal->failure));
	return true;
}

static void destroy(struct display *display)
{
	struct terminal *terminal = terminal_of(display);

	give_back(terminal);
	if (terminal->is_screen && terminal->text) {
		fputs(terminal->text, terminal->out);
		flush(terminal);
	}
	if (terminal->keyboard >= 0)
		close(terminal->keyboard);
	free(terminal->text);
	free(terminal);
}

struct display *terminal_display_open(const struct display_options *options)
{
	static const struct display_ops ops = { show, hide, dispatch, NULL, destroy };
	struct terminal *terminal = allocate(1, sizeof(*terminal));
	const char *type = getenv("TERM");
	int fd = fileno(options->terminal);

	*terminal = (struct terminal){
		.base = { .ops = &ops, .kind = DISPLAY_TERMINAL, .fd = -1 },
		.out = options->terminal,
		.is_screen = isatty(fd) && !(type && strcmp(type, "dumb") == 0),
		.keyboard = -1,
	};
	/* Not standard input, which may be a recording. */
	if (terminal->is_screen && tcgetpgrp(fd) > 0)
		terminal->keyboard = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (terminal->keyboard >= 0)
		terminal->base.hints = KEY_HINTS;
	return &terminal->base;
}
