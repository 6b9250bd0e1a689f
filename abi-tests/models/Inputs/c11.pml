/* C11's relaxed, acquire and release atomics and fences, for Spin.

   Each location keeps all its stores, in modification order. Each thread has a view: for each
   location, the oldest store that it may still read. A load may read any store from there on, and a
   store may go anywhere after it. A store carries a view, which an acquiring reader takes on.

   This is the repaired C11 model (RC11) without its sequentially consistent operations. As there, a
   load never reads a store that comes later in program order and reads-from.

   A model defines LOCATIONS, MOST_STORES and THREADS, and then includes this. A thread's number is
   its _pid. Each location starts as 0. */

#define RELAXED 0
#define ACQUIRE 1
#define RELEASE 2

/* The order that this run makes relaxed, by its number, or 0. */
byte weakened;
#define ORDER(number, order) (weakened == number -> RELAXED : order)

typedef View { byte at[LOCATIONS] }
typedef Store { byte value; bit is_update; byte view[LOCATIONS] }
typedef History { byte last; Store stores[MOST_STORES] }

History history[LOCATIONS];
View seen[THREADS];
View seen_at_next_acquire[THREADS], seen_at_last_release[THREADS];
byte place; /* Scratch: 0 between operations. */
hidden byte each, other, thread;

#define STORE_AT(location) history[location].stores[place]
#define RAISE(to, from) to = (to < from -> from : to)
#define MOVE_UP(position) position = (position >= place -> position + 1 : position)

inline choose_place(location) {
  place = seen[_pid].at[location];
  do
  :: place < history[location].last -> place++
  :: break
  od
}

/* Nothing may come between an update and the store that it read. */
inline choose_place_to_follow(location) {
  place = seen[_pid].at[location];
  do
  :: place < history[location].last -> place++
  :: place == history[location].last || !history[location].stores[place + 1].is_update -> break
  od
}

inline read_chosen(location, order, result) {
  result = STORE_AT(location).value;
  seen[_pid].at[location] = place;
  for (each : 0 .. LOCATIONS - 1) {
    RAISE(seen_at_next_acquire[_pid].at[each], STORE_AT(location).view[each]);
    RAISE(seen[_pid].at[each], ((order) & ACQUIRE -> STORE_AT(location).view[each] : 0))
  }
}

inline write_after_chosen(location, order, new_value, updates) {
  place++;
  history[location].last++;
  for (thread : 0 .. THREADS - 1) {
    MOVE_UP(seen[thread].at[location]);
    MOVE_UP(seen_at_next_acquire[thread].at[location]);
    MOVE_UP(seen_at_last_release[thread].at[location])
  }
  for (each : 0 .. LOCATIONS - 1) {
    for (other : 0 .. MOST_STORES - 1) { MOVE_UP(history[each].stores[other].view[location]) }
  }
  other = history[location].last;
  do
  :: other > place ->
     history[location].stores[other].value = history[location].stores[other - 1].value;
     history[location].stores[other].is_update = history[location].stores[other - 1].is_update;
     for (each : 0 .. LOCATIONS - 1) {
       history[location].stores[other].view[each] = history[location].stores[other - 1].view[each]
     }
     other--
  :: else -> break
  od;
  seen[_pid].at[location] = place;
  STORE_AT(location).value = new_value;
  STORE_AT(location).is_update = updates;
  /* An update continues the release sequence of the store that it read. */
  for (each : 0 .. LOCATIONS - 1) {
    STORE_AT(location).view[each] = (updates -> history[location].stores[place - 1].view[each] : 0);
    RAISE(STORE_AT(location).view[each],
          ((order) & RELEASE -> seen[_pid].at[each] : seen_at_last_release[_pid].at[each]))
  }
}

inline load(location, order, result) {
  atomic { choose_place(location); d_step { read_chosen(location, order, result); place = 0 } }
}

inline store(location, order, new_value) {
  atomic {
    choose_place_to_follow(location);
    d_step { write_after_chosen(location, order, new_value, 0); place = 0 }
  }
}

/* A read-modify-write. `new_value` may use `old`. */
inline update(location, order, old, new_value) {
  atomic {
    choose_place_to_follow(location);
    d_step {
      read_chosen(location, order, old);
      write_after_chosen(location, order, new_value, 1);
      place = 0
    }
  }
}

inline fence(order) {
  d_step {
    for (each : 0 .. LOCATIONS - 1) {
      RAISE(seen[_pid].at[each], ((order) & ACQUIRE -> seen_at_next_acquire[_pid].at[each] : 0));
      RAISE(seen_at_last_release[_pid].at[each], ((order) & RELEASE -> seen[_pid].at[each] : 0))
    }
    skip
  }
}

/* What a mutex or a join does: this thread sees all that another has done. */
inline follow_thread(earlier) {
  d_step {
    for (each : 0 .. LOCATIONS - 1) { RAISE(seen[_pid].at[each], seen[earlier].at[each]) }
    skip
  }
}

/* Each thread begins with this. */
inline begin() {
  c_code { now.weakened = atoi(getenv("WEAKEN")); }
}
