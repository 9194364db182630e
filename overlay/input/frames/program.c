#include "program.h"

#include "common/procfs.h"

#include <fnmatch.h>

enum { ANCESTOR_LIMIT = 64 };

/* As the kernel has them, cut to 15 bytes. */
static const char *const relays[] = { "Xwayland", "xwayland-satell", "gamescope", "gamescope-wl" };

static const char *const desktop_programs[] = {
	"firefox*",
	"librewolf*",
	"zen",
	"zen-bin",
	"chrome",
	"chromium*",
	"brave",
	"vivaldi-bin",
	"opera",
	"msedge",
	"epiphany",
	"electron",
	"Discord*",
	"vesktop*",
	"steamwebhelper",
	"code",
	"spotify",
	"obs",
	"mpv",
	"vlc",
	"celluloid",
	"haruna",
	"totem",
	"ffplay",
	"foot",
	"alacritty",
	"kitty",
	"ghostty",
	"wezterm-gui",
	"konsole",
	"kgx",
	"ptyxis",
	"gnome-terminal*",
	"xfce4-terminal",
	"xterm",
	"urxvt*",
	"plasmashell",
	"waybar",
	"swaybar",
	"swaylock",
	"hyprlock",
	"kscreenlocker*",
	"quickshell",
	"mpvpaper",
	"swww-daemon",
	"mangoapp",
	"gpu-overlay",
	"nautilus",
	"dolphin",
	"thunar",
};

static bool is_among(const char *comm, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fnmatch(patterns[i], comm, 0) == 0)
			return true;
	}
	return false;
}

enum program_kind program_kind_of_name(const char *comm)
{
	if (is_among(comm, relays, ARRAY_LENGTH(relays)))
		return PROGRAM_RELAY;
	return is_among(comm, desktop_programs, ARRAY_LENGTH(desktop_programs)) ? PROGRAM_DESKTOP
										: PROGRAM_ORDINARY;
}

enum program_kind program_kind_of(const char *procfs, int32_t pid)
{
	struct process_status status;

	return procfs_read_status(procfs, pid, &status) ? program_kind_of_name(status.comm)
							: PROGRAM_ORDINARY;
}

bool program_is_chosen(const char *procfs, int32_t pid, int32_t chosen_pid)
{
	struct process_status status;

	for (int depth = 0; chosen_pid && pid != chosen_pid; depth++) {
		if (pid <= 1 || depth == ANCESTOR_LIMIT ||
		    !procfs_read_status(procfs, pid, &status))
			return false;
		pid = status.parent_pid;
	}
	return chosen_pid != 0;
}
