#!/bin/sh
# usage: install.sh install | uninstall
#
# The one list of installed files, for both. `make` runs it, and sets the variables. A tree
# that will be moved gives PC_PREFIX too: how its .pc files are to name the prefix.
set -eu
action=$1
: "${BUILD:?}" "${VERSION:?}" "${DESTDIR=}" "${PREFIX=}"
umask 022

for directory in "${BINDIR:?}" "${LIBDIR:?}" "${INCLUDEDIR:?}" "${DATADIR:?}"; do
  case $directory in
  /*) ;;
  *) echo "make $action: PREFIX and its directories must be absolute: $directory" >&2 && exit 1 ;;
  esac
done

# No loader or linker searches this one, so nothing in it can replace the system's libraries by accident.
private=$LIBDIR/uncoil
cmake=$LIBDIR/cmake/uncoil

# Removes the destination, which a running program may have mapped. Fails if that is all there is to do.
clear_for() {
  [ -n "${INSTALL_QUIETLY:-}" ] || echo "$action $DESTDIR$1"
  rm -f "$DESTDIR$1" || exit
  [ "$action" = install ] || return 1
  mkdir -p "$(dirname "$DESTDIR$1")" || exit
}

# copy MODE DIRECTORY FILE...
copy() {
  mode=$1 directory=$2
  shift 2
  for file; do
    if clear_for "$directory/${file##*/}"; then install -m "$mode" "$file" "$DESTDIR$directory"; fi
  done
}

# symlink TARGET LINK. It is relative, so that the tree can be moved.
symlink() {
  if clear_for "$2"; then ln -sr "$DESTDIR$1" "$DESTDIR$2"; fi
}

# A command for sed that puts VALUE in place of @NAME@.
replacing() {
  printf 's|@%s@|%s|g\n' "$1" "$(printf '%s\n' "$2" | sed 's/[\\&|]/\\&/g')"
}

# A directory as a .pc file names it.
for_pkg_config() {
  case $1 in "$PREFIX"/*) set -- "\${prefix}${1#"$PREFIX"}" ;; esac
  printf '%s\n' "$1" | sed "s/[ #&']/\\\\&/g"
}

substitutions=$(
  replacing VERSION "$VERSION"
  replacing PC_PREFIX "${PC_PREFIX:-$(for_pkg_config "$PREFIX")}"
  replacing PC_LIBDIR "$(for_pkg_config "$LIBDIR")"
  replacing PC_INCLUDEDIR "$(for_pkg_config "$INCLUDEDIR")"
  replacing LIBDIR "$LIBDIR"
  replacing DATADIR "$DATADIR"
  replacing INCLUDEDIR_FROM_LIBDIR \
    "$(realpath -m --relative-to="$DESTDIR$LIBDIR" "$DESTDIR$INCLUDEDIR")"
)

# fill DIRECTORY TEMPLATE...
fill() {
  directory=$1
  shift
  for template; do
    file=$directory/$(basename "$template" .in)
    if clear_for "$file"; then sed "$substitutions" "$template" >"$DESTDIR$file"; fi
  done
}

copy 755 "$private" "$BUILD/libgcc_s.so.1" "$BUILD/uncoil"
symlink "$private/uncoil" "$BINDIR/uncoil"
# What `uncoil run` and `uncoil throws` preload beside libuncoil.so.1, and the links that they name it by.
for file in empty.so empty-32.so libuncoil-crash.so; do
  if [ "$action" = uninstall ] || [ -e "$BUILD/$file" ]; then copy 755 "$private" "$BUILD/$file"; fi
done
if [ "$action" = install ]; then tree=$BUILD; else tree=$DESTDIR$private; fi
for link in $([ ! -d "$tree" ] || { cd "$tree" && find . -path './preload-*' -type l | sort; }); do
  if clear_for "$private/${link#./}"; then cp -P "$BUILD/$link" "$DESTDIR$private/$link"; fi
done

copy 644 "$private/static" "$BUILD/static/libgcc_eh.a"
for library in llvm/libunwind.so.1 libunwind/libunwind.so.8; do
  folder=${library%/*}
  copy 755 "$private/$folder" "$BUILD/$library"
  symlink "$private/$library" "$private/$folder/libunwind.so"
  copy 644 "$private/$folder" "$BUILD/$folder/libunwind.a"
done
# shellcheck disable=SC2086 # The lists are meant to be split.
{
  copy 644 "$private/llvm/include" ${LLVM_HEADERS?}
  copy 644 "$private/libunwind/include" ${NONGNU_HEADERS?}
}

copy 755 "$LIBDIR" "$BUILD/libuncoil.so.1" "$BUILD/libuncoil-inspect.so.1"
copy 644 "$LIBDIR" "$BUILD/libuncoil.so" "$BUILD/libuncoil.a" "$BUILD/uncoil-anchor.o" \
  "$BUILD/libuncoil-inspect.a"
symlink "$LIBDIR/libuncoil-inspect.so.1" "$LIBDIR/libuncoil-inspect.so"
# As in the build directory: for `uncoil run`, and for libunwind's run path.
symlink "$LIBDIR/libuncoil.so.1" "$private/libuncoil.so.1"
symlink "$LIBDIR/libuncoil.so.1" "$private/libunwind/libuncoil.so.1"

# Ours is <uncoil/unwind.h>, and <unwind.h> stays the compiler's.
copy 644 "$INCLUDEDIR" unwind/include/uncoil.h
copy 644 "$INCLUDEDIR/uncoil" unwind/include/unwind.h unwind/include/uncoil/*.h

fill "$LIBDIR/pkgconfig" unwind/package/*.pc.in
fill "$cmake" unwind/package/*.cmake.in
fill "$DATADIR/man/man1" unwind/tools/cli/uncoil.1.in
copy 644 "$DATADIR/uncoil" unwind/jit/uncoil-gdb.py

if [ "$action" = uninstall ]; then
  for directory in "$private" "$cmake" "$INCLUDEDIR/uncoil" "$DATADIR/uncoil"; do
    [ ! -d "$DESTDIR$directory" ] || find "$DESTDIR$directory" -type d -empty -delete
  done
elif [ -z "$DESTDIR" ]; then
  echo "Programs linked with -luncoil must find $LIBDIR: run ldconfig, or give them a run path."
fi
