#!/bin/sh
# usage: portable.sh [TOOLCHAIN]
#
# Builds into $BUILD/portable with a conda-forge toolchain for an old glibc, and packs the result.
# `make portable` runs it, and sets the variables.
set -eu
: "${MAKE:?}" "${BUILD:?}" "${VERSION:?}" "${CFLAGS=}"
: "${TRIPLET:?there is no portable tarball for this C library}" "${ARCH:?}" "${CONDA_PLATFORM:?}"
toolchain=${1:-$(sh unwind/package/toolchain.sh portable)}
tool=$toolchain/bin/$ARCH-conda-linux-gnu
[ -x "$tool-gcc" ] || { echo "make portable: there is no compiler at $tool-gcc" >&2 && exit 1; }
out=$BUILD/portable
name=uncoil-$VERSION-$TRIPLET
stage=$out/obj/stage
rm -rf "$stage"
mkdir -p "$stage"

# The installed specs add a run path into the toolchain, and the built-in ones do not.
"$tool-gcc" -dumpspecs >"$out/obj/specs"
$MAKE --no-print-directory BUILD="$out" CC="$tool-gcc -specs=$out/obj/specs" AR="$tool-ar" \
  OBJCOPY="$tool-objcopy" READELF="$tool-readelf" CPPFLAGS= CFLAGS="$CFLAGS ${PORTABLE_FLAGS-}" \
  LDFLAGS=-Wl,--build-id,--enable-new-dtags,-z,relro DESTDIR="$stage" PREFIX="/$name" \
  BINDIR="/$name/bin" LIBDIR="/$name/lib" INCLUDEDIR="/$name/include" DATADIR="/$name/share" \
  PC_PREFIX="\$\${pcfiledir}/../.." INSTALL_QUIETLY=1 install
find "$stage" -type f \( -name '*.so.[0-9]' -o -name uncoil -o -name libuncoil-crash.so \) \
  -exec "$tool-strip" --strip-debug {} +
# Nobody knows where it will be unpacked.
sed -i "s|/$name/|PREFIX/|" "$stage/$name/share/man/man1/uncoil.1"

notices=$stage/$name/share/doc/uncoil
gcc_version=$("$tool-gcc" -dumpfullversion)
mkdir -p "$notices"
cp LICENSE "$toolchain/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION" "$toolchain/share/man/man7/gpl.7" \
  "$notices"
cp unwind/package/README.md unwind/package/LINKING.md "$notices"
{
  sed "s/@GCC_VERSION@/$gcc_version/" unwind/package/NOTICE.in
  echo "The three licences are LICENSE, gpl.7 and RUNTIME.LIBRARY.EXCEPTION, beside this file."
  echo "GCC's source is at https://ftp.gnu.org/gnu/gcc/gcc-$gcc_version/, and the recipe of this build"
  echo "of it at https://github.com/conda-forge/ctng-compilers-feedstock."
} >"$notices/NOTICE"

sh unwind/package/pack.sh "$out/$name.tar.gz" --directory="$stage" "$name"
echo "$out/$name.tar.gz"
