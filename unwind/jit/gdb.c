#include "unwind/jit/gdb.h"

#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/registry/writer_lock.h"
#include "unwind/jit/store.h"

/* GDB slows down with each object, and a removal costs us the rewriting of one. So objects are
   neither many nor huge: small ones are merged whenever there are this many. */
enum { MAX_BATCH = 4096, SMALL_OBJECT = 128, MAX_SMALL_OBJECTS = 16 };

struct gdb_object {
  struct gdb_function *functions;
  size_t count;
  struct gdb_listing *listing; /* Null for those that are waiting. */
};

static struct {
  bool is_configured;
  uint32_t takeovers;
  size_t batch;
  struct gdb_object waiting;
  struct gdb_object *small[MAX_SMALL_OBJECTS];
  size_t small_count;
} gdb;

/* After a takeover of the lock the lists may be broken, so their functions are no longer shown. */
static void note_takeover(void) {
  if (gdb.takeovers == lock_takeovers)
    return;
  gdb.waiting = (struct gdb_object){0};
  gdb.small_count = 0;
  gdb_abandon_listings();
  gdb.takeovers = lock_takeovers;
}

static size_t batch_from_environment(void) {
  const struct phrase value = phrase_of(environment_value("UNCOIL_GDB"));
  if (value.size == 0)
    return 0;
  uint32_t batch;
  bool is_on;
  if (phrase_to_number(value, MAX_BATCH, &batch))
    return batch;
  if (phrase_to_switch(value, &is_on))
    return is_on;
  environment_refuse("UNCOIL_GDB", "expected on, off, or a number from 0 to 4096");
  return 0;
}

bool gdb_is_enabled(void) {
  if (!gdb.is_configured)
    gdb.batch = batch_from_environment();
  gdb.is_configured = true;
  return gdb.batch != 0;
}

static void join(struct gdb_object *object, struct gdb_function *function) {
  function->object = object;
  function->next = object->functions;
  object->functions = function;
  object->count++;
}

static void move_functions(struct gdb_object *to, struct gdb_object *from, size_t most) {
  for (; most != 0 && from->count != 0; most--, from->count--) {
    struct gdb_function *function = from->functions;
    from->functions = function->next;
    join(to, function);
  }
}

/* The new image goes in before the old one comes out, so that no breakpoint lapses in between. */
static bool rewrite(struct gdb_object *object) {
  struct gdb_listing *listing = gdb_register(object->functions);
  if (listing == NULL)
    return false;
  if (object->listing != NULL)
    gdb_unregister(object->listing);
  object->listing = listing;
  return true;
}

/* Any functions that it still has wait to be shown again. */
static void dissolve(struct gdb_object *object) {
  move_functions(&gdb.waiting, object, SIZE_MAX);
  if (object->listing != NULL)
    gdb_unregister(object->listing);
  for (size_t i = 0; i < gdb.small_count; i++)
    if (gdb.small[i] == object)
      gdb.small[i] = gdb.small[--gdb.small_count];
  store_give(object);
}

static bool show_batch(void) {
  struct gdb_object *object = store_take(sizeof *object);
  if (object == NULL)
    return false;
  *object = (struct gdb_object){0};
  move_functions(object, &gdb.waiting, MAX_BATCH);
  const bool merges = gdb.small_count == MAX_SMALL_OBJECTS;
  for (size_t i = 0; merges && i < MAX_SMALL_OBJECTS; i++)
    move_functions(object, gdb.small[i], SIZE_MAX);
  const bool is_shown = rewrite(object);
  while (merges && gdb.small_count != 0)
    dissolve(gdb.small[0]);
  if (!is_shown)
    dissolve(object);
  else if (object->count < SMALL_OBJECT)
    gdb.small[gdb.small_count++] = object;
  return is_shown;
}

static bool show_waiting(void) {
  while (gdb.waiting.count != 0)
    if (!show_batch())
      return false;
  return true;
}

void gdb_add(struct gdb_function *function) {
  note_takeover();
  function->takeovers = lock_takeovers;
  join(&gdb.waiting, function);
  if (gdb.waiting.count >= gdb.batch)
    show_waiting();
}

void gdb_remove(struct gdb_function *function) {
  if (function->takeovers != lock_takeovers)
    return;
  struct gdb_object *object = function->object;
  struct gdb_function **link = &object->functions;
  while (*link != function)
    link = &(*link)->next;
  *link = function->next;
  object->count--;
  store_give(function);
  if (object == &gdb.waiting)
    return;
  if (object->count == 0 || !rewrite(object))
    dissolve(object);
  gdb_review_breakpoints();
}

PUBLIC uncoil_status uncoil_jit_enable_gdb(size_t batch) {
  if (batch > MAX_BATCH)
    return UNCOIL_INVALID_ARGUMENT;
  registry_lock();
  gdb.is_configured = true;
  gdb.batch = batch;
  registry_unlock();
  return UNCOIL_OK;
}

PUBLIC uncoil_status uncoil_jit_flush_gdb(void) {
  registry_lock();
  note_takeover();
  const bool is_shown = show_waiting();
  registry_unlock();
  return is_shown ? UNCOIL_OK : UNCOIL_NO_MEMORY;
}
