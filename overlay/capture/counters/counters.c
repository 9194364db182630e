#include "counters.h"

#include "../rights.h"
#include "common/attribute.h"
#include "common/grant_list.h"
#include "common/oa_open.h"
#include "common/pmu_open.h"
#include "relay.h"

#include <fcntl.h>

static void open_all(struct sensor_grants *grants, bool wants_oa)
{
	int sysfs = folder_open(AT_FDCWD, "/sys");
	struct cards cards;

	cards_find(&cards, sysfs);
	if (cards.count) {
		pmu_open_rapl(sysfs, grants);
		relay_rapl(grants->items, grants->count);
	}
	for (size_t i = 0; wants_oa && i < cards.count; i++) {
		if (card_has_oa(&cards.items[i]) &&
		    grants_add(grants, oa_open_card(&cards.items[i])))
			relay_oa(&grants->items[grants->count - 1]);
	}
	for (size_t i = 0; i < cards.count; i++)
		pmu_open_card(sysfs, &cards.items[i], grants);
	cards_finish(&cards);
	folder_close(sysfs);
}

void counters_send(int socket, bool wants_oa)
{
	struct sensor_grants grants = { 0 };

	rights_raise(CAP_SYS_ADMIN);
	open_all(&grants, wants_oa);
	rights_lower(CAP_SYS_ADMIN);
	sensor_grants_send(socket, &grants);
	sensor_grants_close(&grants);
}
