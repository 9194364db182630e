#include "survey.h"

#include "common/map.h"
#include "program.h"

#include <stdlib.h>
#include <unistd.h>
#include <xcb/res.h>

enum { WINDOW_LIMIT = 4096, ANCESTOR_LIMIT = 64 };

struct owner {
	uint32_t id_base; /* the high bits of every id that this X client makes */
	int32_t pid;
	bool is_wanted;
};

struct owners {
	struct owner *items;
	size_t count;
	uint32_t id_mask;
};

struct node {
	xcb_window_t id, parent;
	bool is_focused;
	unsigned int children_sequence, geometry_sequence, attributes_sequence;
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

/* Not the socket's peer, which for Xwayland is the compositor that made the socket. */
int32_t survey_server_pid(struct x11 *x11)
{
	struct owners owners = list_owners(x11);
	int32_t pid = owner_of(&owners, x11->screen->root).pid;

	free(owners.items);
	return pid;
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
		(struct node){ .id = id,
			       .is_focused = is_focused,
			       .children_sequence = xcb_query_tree(x11->xcb, id).sequence };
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

/*
 * Wine draws a child or scaled window off screen, under a dummy parent of its own at the root, and
 * copies from there.
 */
static void add_dummy_parents(struct tree *tree, struct x11 *x11, const struct owners *owners,
			      xcb_window_t top)
{
	xcb_query_tree_reply_t *root =
		x11_reply(x11, xcb_query_tree(x11->xcb, x11->screen->root).sequence);

	for (int i = 0; root && i < root->children_len; i++) {
		xcb_window_t child = xcb_query_tree_children(root)[i];

		if (child != top && owner_of(owners, child).is_wanted)
			add_subtree(tree, x11, child, false, top);
	}
	free(root);
}

/* A process can have several connections, as Wine has one for each thread. */
static void want_owners_within(const struct tree *tree, struct owners *owners)
{
	for (size_t node = 0; node < tree->count; node++) {
		struct owner owner = owner_of(owners, tree->nodes[node].id);

		for (size_t i = 0; !owner.is_wanted && i < owners->count; i++)
			owners->items[i].is_wanted |= owners->items[i].pid == owner.pid;
	}
}

static void describe(struct surveyed_window *window, struct x11 *x11, const struct node *node)
{
	xcb_get_geometry_reply_t *geometry = x11_reply(x11, node->geometry_sequence);
	xcb_get_window_attributes_reply_t *attributes = x11_reply(x11, node->attributes_sequence);

	window->area = geometry ? (int64_t)geometry->width * geometry->height : 0;
	window->is_viewable = attributes && attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
			      attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT;
	free(attributes);
	free(geometry);
}

static void find_containers(struct survey *survey)
{
	struct map by_id = { 0 };

	for (size_t i = 0; i < survey->count; i++) {
		struct surveyed_window *window = &survey->windows[i];
		struct surveyed_window *parent = map_get(&by_id, window->parent);

		if (parent && window->is_viewable && window->area * 2 >= parent->area)
			parent->is_container = true;
		map_put(&by_id, window->id, window);
	}
	map_finish(&by_id);
}

static void keep_wanted(struct survey *survey, struct x11 *x11, struct tree *tree,
			const struct owners *owners)
{
	survey->count = 0;
	for (size_t i = 0; i < tree->count; i++) {
		struct node node = tree->nodes[i];
		struct owner owner = owner_of(owners, node.id);

		if (owner.pid <= 0 || node.id == x11->screen->root || !owner.is_wanted)
			continue;
		survey->windows = grow_array(survey->windows, &survey->capacity, survey->count + 1,
					     sizeof(*survey->windows));
		node.geometry_sequence = xcb_get_geometry(x11->xcb, node.id).sequence;
		node.attributes_sequence = xcb_get_window_attributes(x11->xcb, node.id).sequence;
		tree->nodes[survey->count] = node;
		survey->windows[survey->count++] = (struct surveyed_window){
			.id = node.id,
			.parent = node.parent,
			.pid = owner.pid,
			.is_focused = node.is_focused,
		};
	}
	for (size_t i = 0; i < survey->count; i++)
		describe(&survey->windows[i], x11, &tree->nodes[i]);
	find_containers(survey);
}

bool survey_take(struct survey *survey, struct x11 *x11, int32_t chosen_pid, const char *procfs)
{
	xcb_window_t focused = x11_focused_window(x11, &survey->is_focus_guessed);
	struct owners owners = list_owners(x11);
	xcb_window_t top = top_window_of(x11, &owners, focused);
	struct tree tree = { 0 };
	bool has_chosen = false;

	for (size_t i = 0; i < owners.count; i++) {
		owners.items[i].is_wanted =
			program_is_chosen(procfs, owners.items[i].pid, chosen_pid);
		has_chosen |= owners.items[i].is_wanted;
	}
	add_subtree(&tree, x11, top, true, XCB_NONE);
	want_owners_within(&tree, &owners);
	if (has_chosen)
		add_subtree(&tree, x11, x11->screen->root, false, top);
	else if (top)
		add_dummy_parents(&tree, x11, &owners, top);
	keep_wanted(survey, x11, &tree, &owners);
	/* While no X window has the keyboard, window managers park it on a dot of their own. */
	survey->focus_pid =
		survey->count && survey->windows[0].id == top && survey->windows[0].area > 1
			? survey->windows[0].pid
			: 0;
	free(tree.nodes);
	free(owners.items);
	return !x11->is_late && !xcb_connection_has_error(x11->xcb);
}

void survey_finish(struct survey *survey)
{
	free(survey->windows);
}
