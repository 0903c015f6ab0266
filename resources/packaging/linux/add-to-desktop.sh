#!/bin/sh
# Puts this folder's Postil in the applications menu, and has it open .postil files.
set -eu
for tool in update-mime-database:shared-mime-info update-desktop-database:desktop-file-utils; do
    if ! command -v "${tool%:*}" >/dev/null; then
        echo "Install ${tool#*:} with your software manager, then run this again." >&2
        exit 1
    fi
done
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages" "$data/icons/hicolor/512x512/apps"
cp "$here/postil.png" "$data/icons/hicolor/512x512/apps/"
cp "$here/postil-mime.xml" "$data/mime/packages/"
program=$here/Postil
# Quotes only where they are needed: outside the big desktops, xdg-open does not understand them.
case $program in *[!A-Za-z0-9/._-]*)
    program=\"$(printf %s "$program" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')\"
    ;;
esac
{
    grep -v '^Exec=' "$here/postil.desktop"
    printf 'Exec=%s %%F\n' "$program"
} >"$data/applications/postil.desktop"
update-mime-database "$data/mime"
update-desktop-database "$data/applications"
echo "Postil is in the applications menu, and opens .postil files."
