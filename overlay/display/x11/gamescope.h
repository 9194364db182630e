/*
 * gamescope draws its external overlay unscaled, in the pixels of its output, while its X screen
 * has the size that the game renders at. It tells the output's size only in the message that it
 * queues for mangoapp at each frame.
 */
#ifndef DISPLAY_X11_GAMESCOPE_H
#define DISPLAY_X11_GAMESCOPE_H

/* Zeroed until a message has come. */
struct gamescope_output {
	int width, height;
};

/* Takes the messages that are waiting. */
void gamescope_update_output(struct gamescope_output *output);

#endif
