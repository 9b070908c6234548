/** The import commands, which read files and need no cluster. */
@NullMarked
package dev.berth.cli.importing;

import org.jspecify.annotations.NullMarked;
