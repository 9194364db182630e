/* A circular, doubly linked list whose links live inside its items. */
#ifndef LIST_H
#define LIST_H

#include "common/base.h"

/* Both a list's head and an item's link. A zeroed link is on no list. */
struct list {
	struct list *previous, *next;
};

static inline void list_init(struct list *head)
{
	head->previous = head;
	head->next = head;
}

static inline bool list_is_empty(const struct list *head)
{
	return head->next == head;
}

static inline bool list_is_linked(const struct list *link)
{
	return link->next != NULL;
}

static inline void list_append(struct list *head, struct list *link)
{
	link->previous = head->previous;
	link->next = head;
	head->previous->next = link;
	head->previous = link;
}

/* Does nothing to a link that is on no list. */
static inline void list_remove(struct list *link)
{
	if (!list_is_linked(link))
		return;
	link->previous->next = link->next;
	link->next->previous = link->previous;
	*link = (struct list){ 0 };
}

static inline void list_move_to_end(struct list *head, struct list *link)
{
	if (link->next == head)
		return;
	list_remove(link);
	list_append(head, link);
}

#endif
