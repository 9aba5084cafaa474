// Package release holds the checks of what is shipped: install.sh, the licences, the docs, and the library as other modules see it.
package release
