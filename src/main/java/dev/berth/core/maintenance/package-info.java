/** Has a node empty by its maintenance time: keeps long work off it, and evicts what still runs. */
@NullMarked
package dev.berth.core.maintenance;

import org.jspecify.annotations.NullMarked;
