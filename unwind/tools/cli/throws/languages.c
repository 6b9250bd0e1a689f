#include "unwind/tools/cli/throws/languages.h"

#include "personality/lsda/lsda.h"
#include "personality/predict/cxx_exception.h"
#include "unwind/core/base/text.h"

#define RUST_CLASS UINT64_C(0x4d4f5a0052555354)   /* "MOZ\0RUST", in either order. */
#define LUAJIT_CLASS UINT64_C(0x4c55414a49543200) /* "LUAJIT2", then Lua's status. */
#define ADA_CLASS UINT64_C(0x474e552d41646100)    /* "GNU-Ada" */
#define GDC_CLASS UINT64_C(0x474e554344000000)    /* "GNUCD" */
#define LDC_CLASS UINT64_C(0x444d440044000000)    /* "DMD\0D", which LDC uses too. */

static const char *cxx_type_name(const char *mangled, struct arena *arena) {
  if (mangled[0] == '\0')
    return "C++ exception of unknown type";
  mangled += mangled[0] == '*'; /* GCC's mark for a type that is local to its file. */
  const char *name =
      text_after(demangled(arena_format(arena, "_ZTS%s", mangled), arena), "typeinfo name for ");
  return name != NULL ? name : mangled;
}

static struct thrown_type describe_type(const struct recorded_item *type, bool is_forced,
                                        struct arena *arena) {
  static const char *const lua_errors[] = {"LuaJIT error",         "LuaJIT yield",
                                           "LuaJIT runtime error", "LuaJIT syntax error",
                                           "LuaJIT memory error",  "LuaJIT error in a handler"};
  const uint64_t class = type->key[0], status = class - LUAJIT_CLASS;
  if (class == CXX_CLASS_GNU)
    return (struct thrown_type){LANGUAGE_CXX,
                                cxx_type_name(item_text(type, sizeof class, arena), arena)};
  if (class == RUST_CLASS || class == __builtin_bswap64(RUST_CLASS))
    return (struct thrown_type){LANGUAGE_RUST, "Rust panic"};
  if (class == ADA_CLASS)
    return (struct thrown_type){LANGUAGE_ADA, "Ada exception"};
  if (class == GDC_CLASS || class == LDC_CLASS)
    return (struct thrown_type){LANGUAGE_D, "D exception"};
  if (status <= UINT8_MAX)
    return (struct thrown_type){LANGUAGE_LUA,
                                lua_errors[status < COUNT_OF(lua_errors) ? status : 0]};
  if (is_forced && class == 0)
    return (struct thrown_type){LANGUAGE_OTHER, "thread cancellation or pthread_exit"};
  return (struct thrown_type){LANGUAGE_OTHER,
                              arena_format(arena, "%s of class 0x%016lx",
                                           is_forced ? "forced unwind" : "exception", class)};
}

bool find_type(struct frame_namer *namer, uint32_t reference, bool is_forced,
               struct thrown_type *type) {
  const struct recorded_item *item = snapshot_item(namer->snapshot, reference, ITEM_TYPE);
  if (namer->types == NULL)
    namer->types = arena_allocate(&namer->arena, RECORDING_UNITS, sizeof *namer->types);
  if (item == NULL || namer->types == NULL)
    return false;
  if (namer->types[reference].name == NULL)
    namer->types[reference] = describe_type(item, is_forced, &namer->arena);
  *type = namer->types[reference];
  return true;
}

/* The prefixes are separated by spaces. `text` may be null. */
static bool begins_with_any(const char *text, const char *prefixes) {
  for (size_t length; text != NULL && *prefixes != '\0';
       prefixes += length + (prefixes[length] == ' ')) {
    length = strcspn(prefixes, " ");
    if (strncmp(text, prefixes, length) == 0)
      return true;
  }
  return false;
}

bool is_runtime_module(const char *path) {
  return path != NULL &&
         begins_with_any(
             text_base_name(path),
             "libstdc++. libc++. libc++abi. libgcc_s. libuncoil. libc.so libc-2. "
             "libpthread. libpthread-2. libasan. libtsan. libclang_rt. libstd- "
             "libluajit- libuncoil-crash. libunwind. libcxxrt. ld-musl- libgnat- libgnarl- "
             "libgphobos. libgdruntime. libphobos2 libdruntime- libobjc. libgo.");
}

bool is_runtime_function(const struct frame_name *name, enum throw_language language) {
  if (is_runtime_module(name->module) ||
      (name->file != NULL && strstr(name->file, "/include/c++/") != NULL &&
       (name->inlined_at != NULL || !begins_with_any(name->symbol, "_Z"))) ||
      begins_with_any(name->symbol,
                      "__cxa_ _Unwind_ __interceptor_ ___interceptor_ std:: _ZSt _ZNS "
                      "_ZNKS _ZZNS _ZZNKS _ZN9__gnu_cxx _ZNK9__gnu_cxx "
                      "_ZN5boost15throw_exception"))
    return true;
  if (language == LANGUAGE_LUA)
    return begins_with_any(name->symbol, "lj_ lua_ luaL_ err_");
  if (language == LANGUAGE_ADA)
    return begins_with_any(name->symbol, "__gnat_ ada__ system__ gnat__ interfaces__") ||
           (name->file != NULL && strstr(name->file, "/adainclude/") != NULL);
  if (language == LANGUAGE_D)
    return begins_with_any(
               name->symbol,
               "_d_ _D2rt _D3gcc _D3ldc _D3std _D4core _D6object onRangeError onAssertError") ||
           (name->file != NULL && strstr(name->file, "/include/d/") != NULL);
  return language == LANGUAGE_RUST &&
         (begins_with_any(name->file, "/rustc/ library/") ||
          begins_with_any(name->function, "std:: core:: alloc:: <std:: <core:: <alloc:: "
                                          "panic_unwind:: __rust rust_panic rust_begin_unwind"));
}

static const char *frame_symbol(const struct frame_name *name) {
  while (name->inlined_at != NULL)
    name = name->inlined_at;
  return name->symbol;
}

bool is_lua_code(const struct frame_name *name, enum throw_language language) {
  if (language == LANGUAGE_LUA)
    return name->has_bare_personality || name->is_generated;
  return name->has_bare_personality &&
         (begins_with_any(frame_symbol(name), "lj_") ||
          (name->module != NULL && strstr(text_base_name(name->module), "luajit") != NULL));
}

bool is_protected_lua_call(const struct frame_name *name) {
  return begins_with_any(frame_symbol(name), "lua_pcall lua_cpcall lua_load");
}

bool is_rethrowing_function(const struct frame_name *name) {
  return begins_with_any(frame_symbol(name), "__cxa_rethrow _ZSt17rethrow_exception");
}

bool is_terminating_function(const struct frame_name *name) {
  return begins_with_any(frame_symbol(name),
                         "_ZSt9terminatev __cxa_call_terminate __clang_call_terminate "
                         "_ZN10__cxxabiv111__terminate _ZSt11__terminate __gxx_personality_v0 "
                         "__cxa_call_unexpected");
}

bool is_refusing_function(const struct frame_name *name) {
  return begins_with_any(frame_symbol(name), "__clang_call_terminate __gxx_personality_v0");
}

bool is_rust_abort(struct frame_namer *namer, uint64_t frame) {
  uint64_t address;
  struct object *object = object_of_frame(namer, frame, &address);
  struct fde fde;
  struct dwarf_section section;
  struct lsda lsda;
  struct call_site call;
  if (object == NULL || object_find_fde(object, --address, &fde) != UNCOIL_OK || fde.lsda == 0 ||
      !object_segment_at(object, fde.lsda, &section) ||
      !lsda_read_header(&section, fde.lsda, fde.start, &lsda) ||
      lsda_find_call_site(&section, &lsda, address, &call) != UNCOIL_OK || call.action == 0)
    return false;
  struct reader action = reader_at(
      &section, section_at(&section, lsda.call_sites + lsda.call_sites_size + call.action - 1));
  return (int64_t)read_sleb128(&action) < 0;
}

bool is_destructor(const struct frame_name *name) {
  return name->function != NULL &&
         (name->function[0] == '~' || strstr(name->function, "::~") != NULL);
}
