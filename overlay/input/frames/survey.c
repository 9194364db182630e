#include "survey.h"

#include "common/procfs.h"

#include <stdlib.h>
#include <unistd.h>
#include <xcb/res.h>

enum { WINDOW_LIMIT = 4096, ANCESTOR_LIMIT = 64 };

struct owner {
	uint32_t id_base; /* the high bits of every id that this X client makes */
	int32_t pid;
	bool is_chosen;
};

struct owners {
	struct owner *items;
	size_t count;
	uint32_t id_mask;
};

struct node {
	xcb_window_t id, parent;
	bool is_focused;
	unsigned int children_sequence;
};

struct tree {
	struct node *nodes;
	size_t count, capacity;
};

static struct owners list_owners(struct x11 *x11)
{
	xcb_res_client_id_spec_t everyone = { XCB_NONE, XCB_RES_CLIENT_ID_MASK_LOCAL_CLIENT_PID };
	xcb_res_query_client_ids_reply_t *reply =
		x11_reply(x11, xcb_res_query_client_ids(x11->xcb, 1, &everyone).sequence);
	struct owners owners = { 0 };

	if (!reply)
		return owners;
	owners.id_mask = xcb_get_setup(x11->xcb)->resource_id_mask;
	owners.items = allocate(reply->num_ids + 1, sizeof(*owners.items));
	for (xcb_res_client_id_value_iterator_t id = xcb_res_query_client_ids_ids_iterator(reply);
	     id.rem; xcb_res_client_id_value_next(&id)) {
		if (xcb_res_client_id_value_value_length(id.data) == 1)
			owners.items[owners.count++] = (struct owner){
				.id_base = id.data->spec.client,
				.pid = (int32_t)*xcb_res_client_id_value_value(id.data),
			};
	}
	free(reply);
	return owners;
}

/* The pid is 0 for a client on another machine. */
static struct owner owner_of(const struct owners *owners, uint32_t id)
{
	for (size_t i = 0; i < owners->count; i++) {
		if (owners->items[i].id_base == (id & ~owners->id_mask))
			return owners->items[i];
	}
	return (struct owner){ 0 };
}

bool survey_knows_pids(struct x11 *x11)
{
	struct owners owners = list_owners(x11);
	int32_t own_pid = owner_of(&owners, xcb_generate_id(x11->xcb)).pid;

	free(owners.items);
	return own_pid == getpid();
}

static bool descends_from(int32_t pid, int32_t ancestor, const char *procfs)
{
	struct process_status status;

	for (int depth = 0; pid != ancestor; depth++) {
		if (pid <= 1 || depth == ANCESTOR_LIMIT ||
		    !procfs_read_status(procfs, pid, &status))
			return false;
		pid = status.parent_pid;
	}
	return true;
}

/* Toolkits give the keyboard to a small child, and window managers wrap the whole in a frame. */
static xcb_window_t top_window_of(struct x11 *x11, const struct owners *owners, xcb_window_t window)
{
	xcb_window_t top = window;

	for (int depth = 0; window && depth < ANCESTOR_LIMIT; depth++) {
		xcb_query_tree_reply_t *tree =
			x11_reply(x11, xcb_query_tree(x11->xcb, window).sequence);

		if (owner_of(owners, window).pid == owner_of(owners, top).pid)
			top = window;
		window = tree && tree->parent != tree->root ? tree->parent : XCB_NONE;
		free(tree);
	}
	return top;
}

static void add_node(struct tree *tree, struct x11 *x11, xcb_window_t id, bool is_focused)
{
	if (!id || tree->count == WINDOW_LIMIT)
		return;
	tree->nodes =
		grow_array(tree->nodes, &tree->capacity, tree->count + 1, sizeof(*tree->nodes));
	tree->nodes[tree->count++] =
		(struct node){ id, XCB_NONE, is_focused, xcb_query_tree(x11->xcb, id).sequence };
}

/* Breadth first, so that the questions of a whole level travel together. */
static void add_subtree(struct tree *tree, struct x11 *x11, xcb_window_t top, bool is_focused,
			xcb_window_t left_out)
{
	size_t next = tree->count;

	for (add_node(tree, x11, top, is_focused); next < tree->count; next++) {
		xcb_query_tree_reply_t *reply = x11_reply(x11, tree->nodes[next].children_sequence);

		if (reply)
			tree->nodes[next].parent = reply->parent;
		for (int i = 0; reply && i < reply->children_len; i++) {
			if (xcb_query_tree_children(reply)[i] != left_out)
				add_node(tree, x11, xcb_query_tree_children(reply)[i], is_focused);
		}
		free(reply);
	}
}

static void keep_wanted(struct survey *survey, struct x11 *x11, const struct tree *tree,
			const struct owners *owners)
{
	unsigned int *sequences = allocate(tree->count + 1, sizeof(*sequences));

	survey->count = 0;
	for (size_t i = 0; i < tree->count; i++) {
		const struct node *node = &tree->nodes[i];
		struct owner owner = owner_of(owners, node->id);

		if (owner.pid <= 0 || node->id == x11->screen->root ||
		    !(node->is_focused || owner.is_chosen))
			continue;
		survey->windows = grow_array(survey->windows, &survey->capacity, survey->count + 1,
					     sizeof(*survey->windows));
		sequences[survey->count] = xcb_get_geometry(x11->xcb, node->id).sequence;
		survey->windows[survey->count++] = (struct surveyed_window){
			.id = node->id,
			.parent = node->parent,
			.pid = owner.pid,
			.is_focused = node->is_focused,
		};
	}
	for (size_t i = 0; i < survey->count; i++) {
		xcb_get_geometry_reply_t *geometry = x11_reply(x11, sequences[i]);

		survey->windows[i].area =
			geometry ? (int64_t)geometry->width * geometry->height : 0;
		free(geometry);
	}
	free(sequences);
}

bool survey_take(struct survey *survey, struct x11 *x11, int32_t chosen_pid, const char *procfs)
{
	xcb_window_t focused = x11_focused_window(x11, &survey->is_focus_guessed);
	struct owners owners = list_owners(x11);
	xcb_window_t top = top_window_of(x11, &owners, focused);
	struct tree tree = { 0 };
	bool has_chosen = false;

	for (size_t i = 0; chosen_pid && i < owners.count; i++) {
		owners.items[i].is_chosen = descends_from(owners.items[i].pid, chosen_pid, procfs);
		has_chosen |= owners.items[i].is_chosen;
	}
	add_subtree(&tree, x11, top, true, XCB_NONE);
	if (has_chosen)
		add_subtree(&tree, x11, x11->screen->root, false, top);
	keep_wanted(survey, x11, &tree, &owners);
	/* While no X window has the keyboard, window managers park it on a dot of their own. */
	survey->focus_pid =
		survey->count && survey->windows[0].id == top && survey->windows[0].area > 1
			? survey->windows[0].pid
			: 0;
	free(tree.nodes);
	free(owners.items);
	return !x11->is_late;
}

void survey_finish(struct survey *survey)
{
	free(survey->windows);
}
