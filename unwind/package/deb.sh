#!/bin/sh
# usage: deb.sh
#
# Packs what `make install` installs as a Debian package. `make deb` runs it, and sets the variables.
set -eu
: "${MAKE:?}" "${BUILD:?}" "${VERSION:?}" "${CC:?}" "${OBJCOPY:?}" "${READELF:?}" "${SOURCE_DATE_EPOCH:?}"
: "${TRIPLET:?there is no Debian package for this C library}"
command -v dpkg-deb >/dev/null || { echo "make deb: dpkg-deb is not installed" >&2 && exit 1; }
umask 022
maintainer="${DEBFULLNAME:-The uncoil authors} <${DEBEMAIL:-uncoil@packages.invalid}>"
package=$BUILD/uncoil_${VERSION}_${DEBIAN_ARCH:?}.deb
stage=$BUILD/obj/deb
rm -rf "$stage"
mkdir -p "$stage/DEBIAN" "$stage/usr/share/doc/uncoil"

$MAKE --no-print-directory --old-file=all DESTDIR="$stage" PREFIX=/usr BINDIR=/usr/bin \
  LIBDIR="/usr/lib/$TRIPLET" INCLUDEDIR=/usr/include DATADIR=/usr/share INSTALL_QUIETLY=1 install
for_each_binary() {
  find "$stage" -type f \( -name '*.so.[0-9]' -o -name uncoil -o -name libuncoil-crash.so \) -exec "$@" {} \;
}
for_each_binary "$OBJCOPY" --strip-unneeded
find "$stage" -type f -name '*.a' -exec "$OBJCOPY" --strip-debug {} \;
find "$stage" -type f -name '*.so.[0-9]' -exec chmod 644 {} +
gzip -9n "$stage/usr/share/man/man1/uncoil.1"

notices=$stage/usr/share/doc/uncoil
for page in README.md LINKING.md; do gzip -9n <"unwind/package/$page" >"$notices/$page.gz"; done
{
  sed "s/@GCC_VERSION@/$(basename "$(dirname "$($CC -print-libgcc-file-name)")")/" unwind/package/NOTICE.in
  printf '%s\n\n' "See /usr/share/common-licenses/GPL-3 and /usr/share/doc/libgcc-s1/copyright."
  cat LICENSE
} >"$notices/copyright"
printf 'uncoil (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' "$VERSION" "$VERSION" \
  "$maintainer" "$(date -uRd "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$notices/changelog.gz"

glibc=$(for_each_binary "$READELF" --version-info | grep -o 'GLIBC_2[.0-9]*' | sort -V | tail -n 1)
sed -e "s/@VERSION@/$VERSION/; s/@ARCH@/$DEBIAN_ARCH/; s/@GLIBC@/${glibc#GLIBC_}/" \
  -e "s/@SIZE@/$(du -sk --apparent-size "$stage/usr" | cut -f1)/" \
  -e "s/@MAINTAINER@/$(printf '%s\n' "$maintainer" | sed 's,[\\&/],\\&,g')/" \
  unwind/package/control.in >"$stage/DEBIAN/control"
echo 'activate-noawait ldconfig' >"$stage/DEBIAN/triggers"
# Not libgcc_s, or packages built here would come to depend on this one.
printf '%s 1 uncoil (>= %s)\n' libuncoil "$VERSION" libuncoil-inspect "$VERSION" >"$stage/DEBIAN/shlibs"
(cd "$stage" && find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)

find "$stage" -type d -exec chmod 00755 {} +
dpkg-deb --root-owner-group -Zgzip --build "$stage" "$package" >/dev/null
echo "$package"
