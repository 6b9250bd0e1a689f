/* What the modules that random_types.py writes get from random_catches.cc. */
#pragma once

/* Every class has one as a member. Its serial number tells which subobject a handler copied. */
struct Tag {
  int id, serial;
  explicit Tag(int class_id);
  Tag(const Tag &source);
  ~Tag();
};

struct Cleanup {
  int id;
  ~Cleanup();
};

/* Throws and catches inside its destructor. */
struct ThrowingCleanup {
  int id;
  ~ThrowingCleanup();
};

/* In every exception specification, and thrown by the handler of violations. */
struct Unexpected {};

struct Fields {
  int first, second;
};
enum Colour { RED, GREEN };

struct Module {
  void (*const *frames)();
  unsigned frame_count;
  void (*const *throwers)();
  unsigned thrower_count;
  const void *last_type; /* To show that a plugin's types lie where its twin's did. */
};
extern "C" const Module MODULE;

void call_next();
void throw_another();
void rethrow_by_pointer();
void rethrow_in_thread();
void keep_for_later();

void caught_object(int handler, const void *object);
void caught_pointer(int handler, const void *pointer);
void caught_number(int handler, long number);
