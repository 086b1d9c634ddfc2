package process

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// The script waits for the end of the pipe that it was given as standard output, and then kills the process group
// that it leads. envtest also asks a program for --help, with a real standard output and in the caller's group.
const launcherScript = `#!/bin/sh
if [ "$1" != --help ]; then
	exec 3<&1 >%s 2>&1
	(read -r _ <&3; kill -s KILL -- -$$) &
fi
exec /usr/bin/env -i %s "$@" 3<&-
`

// Launcher stands in for a program that a library starts in a process group of its own.
type Launcher struct {
	// Path is the program to give the library, and Stdout must be its standard output.
	Path   string
	Stdout *os.File

	log string
}

// NewLauncher writes a launcher into dir, where the program's log goes too. The program dies with the group,
// and has env for its environment.
func (g *Group) NewLauncher(dir, program string, env ...string) (Launcher, error) {
	name := filepath.Join(dir, filepath.Base(program))
	l := Launcher{Path: name + ".sh", Stdout: g.lifeline, log: name + ".log"}
	var words []string
	for _, word := range append(env, program) {
		words = append(words, quote(word))
	}
	// A child that is forked while the script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return l, os.WriteFile(l.Path, fmt.Appendf(nil, launcherScript, quote(l.log), strings.Join(words, " ")), 0o700)
}

// LogTail is the end of what the program has printed.
func (l Launcher) LogTail() string { return tail(l.log) }

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
