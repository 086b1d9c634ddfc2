#!/bin/sh
# Writes a detached signature of a file, if GPG_FINGERPRINT names a key. Usage: sign.sh FILE SIGNATURE
set -eu
if [ -z "${GPG_FINGERPRINT:-}" ]; then
	echo "GPG_FINGERPRINT is not set, so $1 is not signed" >&2
	exit 0
fi
exec gpg --batch --local-user "$GPG_FINGERPRINT" --output "$2" --detach-sign "$1"
