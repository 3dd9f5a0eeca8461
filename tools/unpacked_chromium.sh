#!/usr/bin/env bash
# Starts the Debian Chromium that `./dev test` unpacked, with the libraries and fonts that came with it.
set -euo pipefail

folder=$(cd "$(dirname "$0")/../build/env-browser" && pwd -P)
export LD_LIBRARY_PATH="" FONTCONFIG_FILE=$folder/fonts.conf
for libraries in "$folder"/{,usr/}lib/*-linux-gnu{,/pulseaudio}; do
  LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
cat >"$FONTCONFIG_FILE" <<'XML'
<fontconfig>
  <dir>/usr/share/fonts</dir>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <alias><family>sans</family><prefer><family>Inter</family></prefer></alias>
  <alias><family>sans-serif</family><prefer><family>Inter</family></prefer></alias>
  <alias><family>system-ui</family><prefer><family>Inter</family></prefer></alias>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
</fontconfig>
XML
exec "$folder/usr/lib/chromium/chromium" "$@"
