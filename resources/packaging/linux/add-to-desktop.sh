#!/bin/sh
# Puts this folder's Postil in the applications menu, and has it open .postil files.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages" "$data/icons/hicolor/512x512/apps"
cp "$here/postil.png" "$data/icons/hicolor/512x512/apps/"
cp "$here/postil-mime.xml" "$data/mime/packages/"
quoted=$(printf %s "$here/Postil" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/postil.desktop"
    printf 'Exec="%s" %%F\n' "$quoted"
} >"$data/applications/postil.desktop"
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
echo "Postil is in the applications menu, and opens .postil files."
