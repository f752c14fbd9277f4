/* Goes through all that an input holds, and tells what a rehearsal has shown to become of it. */
#ifndef SRC_MEDIA_REHEARSAL_INVENTORY_H
#define SRC_MEDIA_REHEARSAL_INVENTORY_H

#include "src/media/rehearsal/rehearsal.h"

/* Fails, and tells of nothing else, if picture or sound would be lost without leave. */
int inventory_settle(const OutputPlan *plan, const Rehearsal *rehearsal);

#endif
